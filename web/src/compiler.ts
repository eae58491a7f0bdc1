// The compiler as a WebAssembly module of its own, which a page that only draws never loads.

import init, { Core, formats as formatNames } from "../generated/compiler.js";
import type { Diagnostic, Json } from "./engine.ts";

/** An A2UI 1.0 message for a renderer. */
export type Message = { version: "1.0" } & Record<string, unknown>;

/** Something that a reply has produced, in the order of the reply. */
export type CompilerEvent = { text: string } | { message: Message } | { diagnostic: Diagnostic };

export interface CompilerOptions {
  /** One of `formats()`. The default is `express`. */
  format?: string;
  /** Each is `"basic"`, `"extended"`, or a catalog's JSON Schema as an object or text. The default is basic. */
  catalogs?: (string | object)[];
}

let loading: Promise<unknown> | undefined;

/** Loads the compiler, once. Without a `source`, compiler_bg.wasm is fetched from beside this module. */
export async function load(source?: URL | string | BufferSource | Response | Promise<Response>): Promise<void> {
  loading ??= init(source === undefined ? undefined : { module_or_path: source });
  await loading;
}

/** The names of the formats. Needs `load`. */
export function formats(): string[] {
  return formatNames();
}

const asText = (value: string | object) => (typeof value === "string" ? value : JSON.stringify(value));
const encoder = new TextEncoder();

/** Compiles the replies of one conversation. Needs `load`. Throws if the format or a catalog is not valid. */
export class Compiler {
  readonly #core: Core;
  /** The first half of a surrogate pair that the last chunk ended with. */
  #held = "";

  constructor({ format = "express", catalogs = ["basic"] }: CompilerOptions = {}) {
    this.#core = new Core(catalogs.map(asText), format);
  }

  /** Reads the next chunk of a reply. It may end anywhere, even inside a character. */
  push(chunk: string | Uint8Array): CompilerEvent[] {
    return JSON.parse(this.#core.push(this.#bytes(chunk)));
  }

  /** Ends the reply, with its last chunk or all of it. The next `push` starts the next turn. */
  finish(chunk: string | Uint8Array = ""): CompilerEvent[] {
    const bytes = this.#bytes(chunk);
    this.#held = "";
    return JSON.parse(this.#core.compile(bytes));
  }

  /** Learns of messages that reached the renderer another way, so that later replies can edit their surfaces. */
  observe(messages: string | object): Diagnostic[] {
    return JSON.parse(this.#core.observe(asText(messages)));
  }

  /** One `createSurface` for each live surface, holding what is on it now. */
  snapshot(): Message[] {
    return JSON.parse(this.#core.snapshot());
  }

  /** Where the latest reply defined a component. Both count from 1, and columns count characters. */
  sourceOf(surfaceId: string, componentId: string): { line: number; column: number } | null {
    return JSON.parse(this.#core.sourceOf(surfaceId, componentId));
  }

  /** The system prompt that teaches a model this format and these catalogs. */
  prompt(): string {
    return this.#core.prompt();
  }

  /** The JSON Schema of each catalog. */
  catalogs(): Json[] {
    return JSON.parse(this.#core.catalogs());
  }

  /** Writes messages of any dialect as a reply in this format. `ids` keeps ids in a format that needs none. */
  decompile(messages: string | object, ids = false): { text: string; diagnostics: Diagnostic[] } {
    return JSON.parse(this.#core.decompile(asText(messages), ids));
  }

  /** Frees its memory now, rather than at garbage collection. It cannot be used again. */
  dispose(): void {
    this.#core.free();
  }

  #bytes(chunk: string | Uint8Array): Uint8Array {
    if (typeof chunk !== "string") return chunk;
    const text = this.#held + chunk;
    this.#held = /[\ud800-\udbff]/.test(text.slice(-1)) ? text.slice(-1) : "";
    return encoder.encode(text.slice(0, text.length - this.#held.length));
  }
}
