// The switch between formats, which shows what the reply costs in each.

import { type Compiled, decompile, formats, type Setup } from "../compile.ts";
import { segments } from "../widgets.ts";

const COUNT_DELAY_MS = 300;
/** The tokenizer takes seconds over more than this. */
const COUNTED_LENGTH = 200_000;

export class Formats {
  readonly #switch: ReturnType<typeof segments>;
  readonly element: HTMLElement;
  /** The reply as it was typed, which comes back untouched after a look at another format. */
  #original: { text: string; setup: Setup; compiled: Compiled } | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(pick: (format: string, text: string) => void) {
    const choices = formats().map((value) => ({
      value,
      label: value === "json" ? "JSON" : value.replace(/^./, (first) => first.toUpperCase()),
    }));
    this.#switch = segments("Format", choices, (format) => pick(format, this.#textIn(format)));
    this.element = this.#switch.element;
    this.element.title = "Tokens in each format, by o200k_base";
  }

  setOriginal(text: string, setup: Setup, compiled: Compiled): void {
    this.#original = { text, setup, compiled };
    this.#switch.set(setup.format);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#count(), COUNT_DELAY_MS);
  }

  #textIn(format: string): string {
    if (!this.#original) return "";
    const { text, setup, compiled } = this.#original;
    if (format === setup.format) return text;
    const block = compiled.messages.length > 0 ? decompile(compiled.messages, { ...setup, format }) : "";
    return `${compiled.prose.trim()}\n${block}`.trimStart();
  }

  async #count(): Promise<void> {
    const { countTokens } = await import("./tokens.ts");
    const counted = (this.#original?.text.length ?? 0) <= COUNTED_LENGTH;
    for (const format of formats()) {
      this.#switch.note(format, counted ? countTokens(this.#textIn(format).trim()).toLocaleString() : "");
    }
  }
}
