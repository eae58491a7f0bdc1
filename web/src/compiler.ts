// The compiler as a WebAssembly module of its own, which a page that only draws never loads.

import init, {
  type Action,
  type Call,
  Core,
  type Decompiled,
  type Format,
  formats as formatNames,
  type Options,
  type Output,
  type Position,
  type Diagnostic as Problem,
  type Sent,
  type Skill,
  type Value,
} from "../generated/compiler.js";

export type { Action, Component, Format, Skill, Value, Wire } from "../generated/compiler.js";

/** A repair, warning or fault, with its place when it has one. */
export type Diagnostic = Problem & Partial<Position>;

/** An A2UI message for a renderer. */
export type Message = Sent;

/** Something that a reply has produced, in the order of the reply. */
export type CompilerEvent = { text: string } | { message: Message } | { diagnostic: Diagnostic };

/** A piece of a reply. It may end anywhere, even inside a character. A provider's empty delta is no text. */
export type Chunk = string | Uint8Array | null | undefined;

/** A macro that the application answers. */
export interface FunctionMacro {
  /** Its signature and, after a line `---`, the template that its data is for. */
  declaration: string;
  /** Gives text in any format, components, `{data}` or `{ui, data}`, or a promise of one. */
  run(args: Record<string, Value>, context: { signal: AbortSignal }): unknown;
}

export interface CompilerOptions extends Omit<Options, "capabilities" | "examples" | "macros"> {
  /** Each is `"basic"`, `"extended"`, or a catalog's JSON Schema as an object or text. The default is basic. */
  catalogs?: (string | object)[];
  /** A renderer's capabilities, which choose the dialect and among the catalogs. */
  capabilities?: unknown;
  /** Each is the messages of one reply, in any dialect, which the prompt shows in its format. */
  examples?: object[];
  /** Each is the text of a template file, or a function. */
  macros?: (string | FunctionMacro)[];
  /** How long a function macro may take. The default is 30,000. */
  macroTimeoutMs?: number;
  /** Told why a macro failed, which may quote its data. The default is `console.error`. */
  onMacroError?: (reason: string) => void;
}

/** An option, catalog, macro, message or action that cannot be used. A faulty reply throws nothing. */
export class WeftError extends Error {
  override name = "WeftError";
  readonly diagnostic: Diagnostic;

  constructor(diagnostic: Diagnostic) {
    super(`${diagnostic.message}\n  hint: ${diagnostic.hint}`);
    this.diagnostic = diagnostic;
  }
}

let loading: Promise<unknown> | undefined;

/**
 * Loads the compiler in a browser, once. Without a `source`, compiler_bg.wasm is fetched from beside this
 * module. Node and edge runtimes have it loaded on import.
 */
export async function load(source?: URL | string | BufferSource | Response | Promise<Response>): Promise<void> {
  loading ??= init(source === undefined ? undefined : { module_or_path: source });
  await loading;
}

/** The names of the formats. */
export function formats(): Format[] {
  return formatNames() as Format[];
}

type Settle = (outcome: unknown) => void;

const asText = (value: string | object) => (typeof value === "string" ? value : JSON.stringify(value));

const encoder = new TextEncoder();
const scratch = new Uint8Array(1 << 16);

/** Valid until the next call, since making a buffer takes longer than filling one. */
const utf8 = (text: string) =>
  text.length * 3 > scratch.length
    ? encoder.encode(text)
    : scratch.subarray(0, encoder.encodeInto(text, scratch).written);

function orThrow<T>(work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw typeof thrown === "string" ? new WeftError(JSON.parse(thrown)) : thrown;
  }
}

/** Compiles the replies of one conversation, one at a time. A later reply may edit what an earlier one drew. */
export class Compiler {
  #live: Core | undefined;
  readonly #options: CompilerOptions;
  readonly #functions: Map<string, FunctionMacro>;
  /** The function macros that have yet to answer, each with a promise that it has. */
  readonly #running = new Map<AbortController, Promise<void>>();
  readonly #hasMacros: boolean;
  #onAnswer: (() => void) | undefined;
  /** The first half of a surrogate pair that the last chunk ended with. */
  #held = "";

  /** Given a compiler, it starts another conversation with the same options, without loading them again. */
  constructor(options: CompilerOptions | Compiler = {}) {
    if (options instanceof Compiler) {
      this.#live = options.#core.another();
      this.#options = options.#options;
      this.#functions = options.#functions;
      this.#hasMacros = options.#hasMacros;
      return;
    }
    const { catalogs = [], macros = [], macroTimeoutMs, onMacroError, ...rest } = options;
    for (const [name, list] of Object.entries({ catalogs, macros })) {
      if (!Array.isArray(list)) throw new TypeError(`\`${name}\` must be a list, even of one`);
    }
    if ("catalog" in rest) throw new TypeError("the option is `catalogs`, and takes a list");
    const sources = macros.map((it) =>
      typeof it === "string" ? { text: it } : { text: it.declaration, function: true },
    );
    this.#live = orThrow(() => new Core(catalogs.map(asText), JSON.stringify({ ...rest, macros: sources })));
    this.#options = { macroTimeoutMs, onMacroError };
    this.#hasMacros = macros.length > 0;
    const named = this.#core.macroNames().map((name, index) => [name, macros[index]] as const);
    this.#functions = new Map(named.filter((entry): entry is [string, FunctionMacro] => typeof entry[1] === "object"));
  }

  /** Reads the next chunk of a reply. What an async macro shows comes with a later call. */
  push(chunk: Chunk): CompilerEvent[] {
    return this.#read(chunk, false);
  }

  /** Ends the reply, with its last chunk or all of it. The next `push` starts the next turn. */
  finish(chunk: Chunk = ""): CompilerEvent[] {
    return this.#read(chunk, true);
  }

  /** As `finish`, and waits for async macros. */
  async compile(reply: Chunk = ""): Promise<CompilerEvent[]> {
    return [...this.finish(reply), ...(await this.#answers())];
  }

  /** For one reply: its chunks go in, and events come out, those of async macros as soon as they answer. */
  transform(): TransformStream<Chunk, CompilerEvent> {
    const send = (events: CompilerEvent[], to: TransformStreamDefaultController<CompilerEvent>) => {
      for (const event of events) to.enqueue(event);
    };
    const transformer: Transformer<Chunk, CompilerEvent> & { cancel(): void } = {
      start: (to) => {
        this.#onAnswer = () => {
          try {
            send(this.#output(), to);
          } catch {
            // Nobody reads the stream any more.
            this.abort();
          }
        };
      },
      transform: (chunk, to) => send(this.push(chunk), to),
      flush: async (to) => {
        send(this.finish(), to);
        send(await this.#answers(), to);
        this.#onAnswer = undefined;
      },
      cancel: () => this.abort(),
    };
    return new TransformStream(transformer);
  }

  /** Gives up on the present reply and its macros. The messages that settle the screen come with the next call. */
  abort(): void {
    this.#onAnswer = undefined;
    this.#held = "";
    for (const controller of this.#running.keys()) controller.abort();
    this.#running.clear();
    this.#core.close();
  }

  /** Takes in the application's own messages, of any dialect, and gives them in this one with macros expanded. */
  async send(messages: string | object): Promise<CompilerEvent[]> {
    orThrow(() => this.#core.relay(asText(messages)));
    return [...this.#output(), ...(await this.#answers())];
  }

  /** Learns of messages that reached the renderer another way, so that later replies can edit their surfaces. */
  observe(messages: string | object): Diagnostic[] {
    return JSON.parse(this.#core.observe(asText(messages)));
  }

  /** The messages that draw the present screen on a renderer that has nothing. */
  snapshot(): Message[] {
    return JSON.parse(this.#core.snapshot());
  }

  /** What is on the screen, written as a reply, for a prompt. It has nothing that a macro filled in. */
  screen(): string {
    return this.#core.screen();
  }

  /** A renderer's action without obscured or filled-in values. Throws if the screen does not offer it. */
  forModel(action: string | object): Action {
    return JSON.parse(orThrow(() => this.#core.forModel(asText(action))));
  }

  /** Its state between replies, as JSON text. It has what macros filled in, so it is not for a model. */
  save(): string {
    return this.#core.save();
  }

  /** Takes up a saved state, before its first reply. */
  restore(state: string | object): void {
    orThrow(() => this.#core.restore(asText(state)));
  }

  /** Where the latest reply defined a component. Both count from 1, and columns count characters. */
  sourceOf(surfaceId: string, componentId: string): Position | null {
    return JSON.parse(this.#core.sourceOf(surfaceId, componentId));
  }

  /** The system prompt that teaches a model this format, these catalogs and these macros. */
  prompt(): string {
    return this.#core.prompt();
  }

  /** A decoding grammar for one block of Express or Outline, which makes a screen or is `editing` one. */
  grammar(notation: "gbnf" | "lark" = "gbnf", editing = false): string {
    return orThrow(() => this.#core.grammar(notation, editing));
  }

  /** The prompt as agent skills. Each belongs at `NAME/SKILL.md`. */
  skills(): Skill[] {
    return JSON.parse(this.#core.skills());
  }

  /** The JSON Schema of each catalog. */
  catalogs(): Value[] {
    return JSON.parse(this.#core.catalogs());
  }

  /** Writes messages of any dialect as a reply in this format. `ids` keeps ids in a format that needs none. */
  decompile(messages: string | object, ids = false): Decompiled {
    return JSON.parse(this.#core.decompile(asText(messages), ids));
  }

  /** Every way in which messages of any dialect break the protocol or the catalogs. */
  validate(messages: string | object): Diagnostic[] {
    return JSON.parse(this.#core.validate(asText(messages)));
  }

  /** Frees its memory now, rather than at garbage collection. It cannot be used again. */
  dispose(): void {
    if (this.#running.size > 0) this.abort();
    this.#live?.free();
    this.#live = undefined;
  }

  get #core(): Core {
    if (!this.#live) throw new Error("this compiler has been disposed");
    return this.#live;
  }

  #read(chunk: Chunk, last: boolean): CompilerEvent[] {
    if (typeof chunk === "string" || chunk == null) return this.#readText(chunk ?? "", last) ? this.#output() : [];
    if (!ArrayBuffer.isView(chunk)) throw new TypeError("a chunk is a string or a Uint8Array: pass the model's text");
    return this.#core.readBytes(chunk, last) ? this.#output() : [];
  }

  #readText(chunk: string, last: boolean): boolean {
    const joined = this.#held + chunk;
    const cut = !last && (joined.charCodeAt(joined.length - 1) & 0xfc00) === 0xd800;
    const text = cut ? joined.slice(0, -1) : joined;
    this.#held = cut ? joined.slice(-1) : "";
    // wasm-bindgen copies a string a character at a time, which is the quicker way only for a short one.
    return text.length < 256 ? this.#core.readText(text, last) : this.#core.readBytes(utf8(text), last);
  }

  #output(): CompilerEvent[] {
    const output: Output[] = JSON.parse(this.#core.output());
    if (!this.#hasMacros) return output as CompilerEvent[];
    const calls = output.filter((item) => "call" in item);
    for (const { call } of calls) this.#start(call);
    if (calls.length > 0) return this.#output();
    for (const item of output) if ("error" in item) (this.#options.onMacroError ?? console.error)(item.error);
    return output.filter((item): item is CompilerEvent => !("error" in item));
  }

  #start({ id, name, arguments: args }: Call): void {
    const controller = new AbortController();
    const answer = (result: unknown) => this.#core.answer(id, JSON.stringify(result) ?? "null");
    const fail = (error: unknown) => this.#core.fail(id, String(error));
    try {
      const result = this.#functions.get(name)?.run(args, { signal: controller.signal });
      if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") answer(result);
      else this.#await(result, controller, answer, fail);
    } catch (error) {
      fail(error);
    }
  }

  #await(result: unknown, controller: AbortController, answer: Settle, fail: Settle): void {
    const limit = this.#options.macroTimeoutMs ?? 30_000;
    const timer = setTimeout(() => controller.abort(`it gave no answer in ${limit} ms`), Math.min(limit, 2 ** 31 - 1));
    const aborted = new Promise((_, reject) => {
      controller.signal.addEventListener("abort", () => reject(controller.signal.reason));
    });
    const answered = Promise.race([result, aborted])
      .then((value) => this.#running.has(controller) && answer(value))
      .catch((error) => this.#running.has(controller) && fail(error))
      .then(() => {
        clearTimeout(timer);
        if (this.#running.delete(controller)) this.#onAnswer?.();
      });
    this.#running.set(controller, answered);
  }

  /** Waits for every running macro, and for those that their answers start. */
  async #answers(): Promise<CompilerEvent[]> {
    const events: CompilerEvent[] = [];
    while (this.#running.size > 0) {
      await Promise.race(this.#running.values());
      events.push(...this.#output());
    }
    return events;
  }
}
