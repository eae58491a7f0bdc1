// The typed face of the WebAssembly engine. Every call crosses the boundary once, as JSON text.

import init, { Core, isSafeLink as hasLinkScheme } from "../generated/engine.js";
import { IntlLocale } from "./intl.ts";
import type { NodeId, Patch } from "./patch.ts";
import { patiently } from "./patiently.ts";

export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

/**
 * A message for the agent, in the dialect that the agent spoke. In 1.0 it has `version` and one of
 * `action`, `error`, `callAgentFunction` and `rendererFunctionResponse`.
 */
export type RendererMessage = Record<string, unknown>;

export interface Diagnostic {
  severity: "repair" | "warning" | "fault";
  code: string;
  message: string;
  hint: string;
  line?: number;
  column?: number;
  path?: string;
  surfaceId?: string;
  componentId?: string;
}

/** A value that the user entered, at its absolute path in the data model. */
export interface Edit {
  surfaceId: string;
  path: string;
  value: Json;
  /** It is behind an obscured field, so in a view's event `value` is null. */
  obscured: boolean;
}

/** All that one call changed. */
export interface Batch {
  patches: Patch[];
  /** To be sent to the agent, in order. */
  messages: RendererMessage[];
  diagnostics: Diagnostic[];
  edits: Edit[];
  /** URLs to open, after a user's gesture. Their schemes are on the allow-list. */
  open: string[];
}

export interface CallContext {
  surfaceId: string | undefined;
  /** Fires when nothing waits for the result any more. */
  signal: AbortSignal;
}

/** One of the application's functions. It may return a promise. What it throws becomes an error reply. */
export type AppFunction = (args: Record<string, Json>, context: CallContext) => unknown;

export interface EngineOptions {
  /** A BCP 47 tag. The default is the browser's. */
  locale?: string;
  /** How long a function, the agent's or the application's, may take. The default is 30,000. */
  timeoutMs?: number;
}

let loading: Promise<void> | undefined;
let primary: WebAssembly.ModuleImports;
let completing: Promise<void> | undefined;
/** The extended catalog's additions, once the deferred part is linked. */
let extended: string | undefined;

/** Loads the engine, once. Without a `source`, engine_bg.wasm is fetched from beside this module. */
export function load(source?: URL | string | BufferSource | Response | Promise<Response>): Promise<void> {
  loading ??= init(source === undefined ? undefined : { module_or_path: source }).then(
    (exports) => {
      primary = { ...exports };
    },
    (error) => {
      // A lost connection must not cost the page every later screen.
      if (source === undefined) loading = undefined;
      throw error;
    },
  );
  return loading;
}

/** Loads what 1.0 with the basic catalog never runs: older dialects, other catalogs and their functions. Needs `load`. */
export function loadDeferred(): Promise<void> {
  completing ??= patiently(() => import("../generated/engine_deferred.js")).then(
    async (part) => {
      const bytes = Uint8Array.from(atob(part.code), (byte) => byte.charCodeAt(0));
      if (part.code) await WebAssembly.instantiate(bytes, { primary });
      extended = part.extended;
    },
    (error) => {
      completing = undefined;
      throw error;
    },
  );
  return completing;
}

/** Thrown by a call that has changed nothing, and will work after `loadDeferred`. */
export class NeedsDeferred extends Error {}

/** Whether a link may lead to `url`: its scheme is http, https, mailto or tel. Needs `load`. */
export function isSafeLink(url: string): boolean {
  // Many links can share one long address.
  return hasLinkScheme(url.slice(0, 16));
}

interface Call {
  id: string;
  name: string;
  catalogId: string;
  surfaceId?: string;
  args: Record<string, Json>;
}

interface Output extends Batch {
  calls: Call[];
  cancelled: string[];
  /** When the next unanswered call times out. */
  deadline?: number;
}

/** A string that was cut inside an emoji has half a character, which Rust cannot hold. It becomes U+FFFD. */
function wellFormed(json: string): string {
  const escapes = /\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)/gi;
  return json.replace(escapes, (whole, half) => (half ? "\ufffd" : whole));
}

function toJson(value: unknown): string {
  return wellFormed(JSON.stringify(value) ?? "null");
}

function read(json: string): Output {
  const [update, messages] = JSON.parse(json);
  update.messages = messages;
  return update;
}

function joined(batches: Batch[]): Batch {
  const all = <Key extends keyof Batch>(key: Key) => batches.flatMap((batch): unknown[] => batch[key]) as Batch[Key];
  return {
    patches: all("patches"),
    messages: all("messages"),
    diagnostics: all("diagnostics"),
    edits: all("edits"),
    open: all("open"),
  };
}

type Answer = { id: string; json: string } | { id: string; error: string };

/**
 * The surfaces of one view. Needs `load`. Each method hands what it changed to `onBatch` before it
 * returns; a late result or a timeout makes a batch of its own.
 */
export class Engine {
  readonly #core: Core;
  readonly #onBatch: (batch: Batch) => void;
  readonly #functions = new Map<string, AppFunction>();
  readonly #running = new Map<string, AbortController>();
  readonly #outputs: Output[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(onBatch: (batch: Batch) => void, options: EngineOptions = {}) {
    this.#core = new Core(new IntlLocale(options.locale), options.timeoutMs);
    this.#onBatch = onBatch;
  }

  /** Takes messages of any dialect: one, an array, `{messages}`, or any of those or JSON Lines as text. */
  apply(messages: string | object): void {
    const text = typeof messages === "string" ? wellFormed(messages) : toJson(messages);
    this.#run((core) => core.apply(text) ?? (this.#complete().apply(text) as string));
  }

  /** The stream has ended: takes out the placeholders of components that never arrived. */
  settle(): void {
    this.#run((core) => core.settle());
  }

  /** Writes what the user entered to a property that `@bound` names. The batch has its `Edit`. */
  input(node: NodeId, property: string, value: Json): void {
    this.#run((core) => core.input(node, property, toJson(value)));
  }

  /**
   * Runs the action `{"@action": handle}` of a node, unless one of the node's checks fails with an error.
   * `gesture` says that a real user's event is behind it, which `openUrl` and its like demand.
   */
  trigger(node: NodeId, handle: number, gesture: boolean): void {
    this.#run((core) => core.trigger(node, handle, gesture));
  }

  /** Adds a catalog, given as its JSON Schema. The basic and extended ones are built in. Throws if it cannot be loaded. */
  addCatalog(catalog: string | object): void {
    this.#complete().addCatalog(typeof catalog === "string" ? catalog : JSON.stringify(catalog));
  }

  /**
   * Implements a function that a catalog declares, in all catalogs unless one is named. A declared
   * function with no implementation is the agent's, and is called with `callAgentFunction`.
   */
  addFunction(name: string, run: AppFunction, catalogId = ""): void {
    this.#complete();
    this.#functions.set(`${name} ${catalogId}`, run);
    this.#run((core) => core.addFunction(name, catalogId));
  }

  getData(surfaceId: string, path = "/"): Json | undefined {
    const json = this.#core.getData(surfaceId, path);
    return json === undefined ? undefined : JSON.parse(json);
  }

  /** Sets data as `updateDataModel` does: null deletes. */
  setData(surfaceId: string, path: string, value: Json): void {
    this.apply({ version: "1.0", updateDataModel: { surfaceId, path, value } });
  }

  /** The `metadata.extensions` that a surface was created with. */
  extensions(surfaceId: string): Record<string, Json> {
    return JSON.parse(this.#core.extensions(surfaceId) ?? "{}");
  }

  /** The `a2uiRendererCapabilities` to send to an agent. `inline` is for one that accepts inline catalogs. */
  capabilities(inline = false): Json {
    return JSON.parse((inline ? this.#complete() : this.#core).capabilities(inline));
  }

  /** The `a2uiRendererDataModel` to send with a message, without obscured values; null if no surface asks for it. */
  dataModel(): Json {
    return JSON.parse(this.#core.dataModel());
  }

  /** Frees the engine's memory and cancels what is running. The engine cannot be used again. */
  dispose(): void {
    clearTimeout(this.#timer);
    for (const controller of this.#running.values()) controller.abort();
    this.#running.clear();
    this.#core.free();
  }

  #complete(): Core {
    if (extended === undefined) throw new NeedsDeferred("this needs loadDeferred()");
    this.#core.complete(extended);
    return this.#core;
  }

  /**
   * Functions that answer at once are folded into the same batch, so no half-made value is drawn. So is
   * whatever they do to this engine, so that patches stay in order.
   */
  #run(step: (core: Core) => string): void {
    this.#core.setTime(Date.now());
    const output = read(step(this.#core));
    const outermost = this.#outputs.push(output) === 1;
    const answers = this.#serve(output);
    if (answers.length > 0) this.#answer(answers);
    if (!outermost) return;
    const outputs = this.#outputs.splice(0);
    this.#onBatch(outputs.length === 1 ? output : joined(outputs));
  }

  #answer(answers: Answer[]): void {
    this.#run((core) => core.answer(toJson(answers)));
  }

  /** Starts and cancels what the engine asks, and gives the answers that are ready. */
  #serve({ calls, cancelled, deadline }: Output): Answer[] {
    if (this.#timer) clearTimeout(this.#timer);
    if (deadline !== undefined) {
      const wait = Math.min(deadline - Date.now(), 2 ** 31 - 1);
      this.#timer = setTimeout(() => this.#answer([]), wait);
    }
    const answers = calls.flatMap((call) => this.#start(call) ?? []);
    for (const id of cancelled) {
      this.#running.get(id)?.abort();
      this.#running.delete(id);
    }
    return answers;
  }

  #start({ id, name, catalogId, surfaceId, args }: Call): Answer | undefined {
    const run = this.#functions.get(`${name} ${catalogId}`) ?? this.#functions.get(`${name} `);
    const controller = new AbortController();
    // A result that is not JSON is the function's own failure, and spoils no other answer.
    const done = (value: unknown): Answer => ({ id, json: toJson(value) });
    const failed = (error: unknown): Answer => ({ id, error: error instanceof Error ? error.message : String(error) });
    try {
      const result = run?.(args, { surfaceId, signal: controller.signal });
      if (!(result instanceof Promise)) return done(result);
      this.#running.set(id, controller);
      void result
        .then(done)
        .catch(failed)
        .then((answer) => this.#running.delete(id) && this.#answer([answer]));
      return undefined;
    } catch (error) {
      return failed(error);
    }
  }
}
