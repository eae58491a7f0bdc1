// The compiler, with its events sorted by kind.

import type { Diagnostic } from "weft-ui";
import { formats as allFormats, Compiler, type CompilerEvent, type CompilerOptions } from "../src/compiler.ts";

export { load as loadCompiler } from "../src/compiler.ts";
export const formats: () => string[] = allFormats;

/** The format is whatever a link or a switch says; the compiler refuses one that it does not know. */
export type Setup = { format: string; catalogs: (string | object)[] };

/** The parts of a message that the playground reads. */
export type Message = Record<string, unknown> & {
  version: string;
  createSurface?: { surfaceId: string; catalogId?: string; components?: object[]; dataModel?: object };
  deleteSurface?: { surfaceId: string };
};

export interface Output {
  prose: string;
  messages: Message[];
  diagnostics: Diagnostic[];
}

function sorted(events: CompilerEvent[]): Output {
  return {
    prose: events.map((event) => ("text" in event ? event.text : "")).join(""),
    messages: events.flatMap((event) => ("message" in event ? [event.message as Message] : [])),
    diagnostics: events.flatMap((event) => ("diagnostic" in event ? [event.diagnostic] : [])),
  };
}

/** Compiles one reply in pieces. Call `finish` in any case: it frees the compiler. */
export function stream(setup: Setup) {
  const compiler = new Compiler(setup as CompilerOptions);
  return {
    push: (piece: string): Output => sorted(compiler.push(piece)),
    finish(last = ""): Output {
      const output = sorted(compiler.finish(last));
      compiler.dispose();
      return output;
    },
  };
}

export interface Compiled extends Output {
  lineOf(surfaceId: string, componentId: string): number | undefined;
}

export function compile(reply: string, setup: Setup): Compiled {
  const compiler = new Compiler(setup as CompilerOptions);
  const output = sorted(compiler.finish(reply));
  const lines = new Map<string, number | undefined>();
  for (const { createSurface } of compiler.snapshot() as Message[]) {
    const { surfaceId = "", components = [] } = createSurface ?? {};
    for (const { id } of components as { id: string }[])
      lines.set(`${surfaceId}\n${id}`, compiler.sourceOf(surfaceId, id)?.line);
  }
  compiler.dispose();
  return { ...output, lineOf: (surfaceId, componentId) => lines.get(`${surfaceId}\n${componentId}`) };
}

/** The names of the components that the catalogs declare. Throws if one cannot be loaded. */
export function componentNames(catalogs: Setup["catalogs"]): string[] {
  const compiler = new Compiler({ catalogs });
  const documents = compiler.catalogs() as { components?: object }[];
  compiler.dispose();
  return documents.flatMap(({ components = {} }) => Object.keys(components));
}

export function decompile(messages: Message[], setup: Setup): string {
  const compiler = new Compiler(setup as CompilerOptions);
  const { text } = compiler.decompile(messages);
  compiler.dispose();
  return text;
}
