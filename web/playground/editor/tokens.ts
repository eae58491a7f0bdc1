// Counts o200k_base tokens. The vocabulary is a megabyte, so the build packs it and it is fetched on first use.

import { GptEncoding } from "gpt-tokenizer/GptEncoding";

const { body } = await fetch(new URL("o200k.bin", import.meta.url));
const ranks = await new Response(body?.pipeThrough(new DecompressionStream("gzip"))).json();
const encoding = GptEncoding.getEncodingApi("o200k_base", () => ranks);

/** The name of a special token is counted as the plain text that it is. */
export function countTokens(text: string): number {
  return encoding.countTokens(text, { disallowedSpecial: new Set() });
}
