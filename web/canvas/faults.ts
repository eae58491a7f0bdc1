// What is wrong in a drawn screen, in words for a model that cannot see it.

import type { Located, WeftView } from "weft-ui";
import { contrast } from "./contrast.ts";

export interface Fault {
  kind: "overlap" | "clipped-text" | "overflow" | "low-contrast" | "missing-label";
  surfaceId: string;
  componentId: string;
  message: string;
}

/** Pixels that rounding and borders may take. */
const SLACK = 2;
const MOST_FAULTS = 50;
/** A word no longer than this should never have to be broken. Scripts without spaces break anywhere. */
const WORD = /(?<![\p{L}\d])[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}\d]{2,16}(?![\p{L}\d])/gu;
const LABELLED = ["TextField", "CheckBox", "Slider", "DateTimeInput", "Switch", "Select", "ChoicePicker"];

/** Measuring what the browser has skipped would make it lay that out, one piece at a time. */
const SEEN = { opacityProperty: true, visibilityProperty: true, contentVisibilityAuto: true };

const quote = (text: string) => JSON.stringify(text.trim().slice(0, 40));
const beyond = (inner: DOMRect, outer: DOMRect) => Math.max(inner.right - outer.right, outer.left - inner.left);

export class Inspection {
  readonly #faults = new Map<string, Fault>();
  readonly #styles = new Map<Element, CSSStyleDeclaration>();
  readonly #range = new Range();

  /** `propsOf` gives a component as it was sent. Nothing below `bottom` is looked at. */
  constructor(
    readonly view: WeftView,
    readonly propsOf: (at: Located) => Record<string, unknown>,
    readonly bottom: number,
  ) {}

  run(): Fault[] {
    const children = new Map<Element, [Located, DOMRect][]>();
    for (const at of this.view.find()) {
      if (!at.element.checkVisibility(SEEN) || !at.element.parentElement) continue;
      const box = at.element.getBoundingClientRect();
      if (box.top > this.bottom) continue;
      this.#checkLabel(at);
      const parent = this.view.locate(at.element.parentElement)?.element ?? this.view;
      this.#checkOverflow(at, box, parent);
      if (!children.has(parent)) children.set(parent, []);
      children.get(parent)?.push([at, box]);
    }
    for (const siblings of children.values()) this.#checkOverlap(siblings);
    const texts = document.createTreeWalker(this.view.shadowRoot as Node, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) this.#checkText(texts.currentNode as Text);
    return [...this.#faults.values()].slice(0, MOST_FAULTS);
  }

  #add(kind: Fault["kind"], { surfaceId, componentId }: Located, message: string): void {
    const key = JSON.stringify([kind, surfaceId, componentId]);
    if (!this.#faults.has(key)) this.#faults.set(key, { kind, surfaceId, componentId, message });
  }

  #style(element: Element): CSSStyleDeclaration {
    if (!this.#styles.has(element)) this.#styles.set(element, getComputedStyle(element));
    return this.#styles.get(element) as CSSStyleDeclaration;
  }

  #around(element: Element | null): Element[] {
    const path: Element[] = [];
    for (let at = element; at; at = at.parentElement ?? (at.parentNode as ShadowRoot).host) path.push(at);
    return path;
  }

  #scrolls(element: Element): boolean {
    return ["auto", "scroll"].includes(this.#style(element).overflowX);
  }

  #checkLabel(at: Located): void {
    const props = this.propsOf(at);
    if ((props["@accessibility"] as { label?: unknown } | undefined)?.label) return;
    if (LABELLED.includes(at.component ?? "") && !props.label) {
      this.#add("missing-label", at, `this ${at.component} has no label`);
    } else if (at.component === "Image" && !props.description) {
      this.#add("missing-label", at, "this Image has no description");
    } else if (at.component === "Button" && !at.element.textContent.trim()) {
      const named = at.element.querySelector("[aria-label]:not([aria-label=icon]), [alt]:not([alt=''])");
      if (!named) this.#add("missing-label", at, "this Button has no text");
    }
  }

  #checkOverflow(at: Located, box: DOMRect, parent: Element): void {
    const around = this.#around(at.element.parentElement);
    if (around.slice(0, around.indexOf(parent) + 1).some((element) => this.#scrolls(element))) return;
    // Some components reach into the padding around them, by a negative margin.
    const reach = Math.min(Number.parseFloat(this.#style(at.element).marginLeft), 0);
    const excess = box.width > 0 ? beyond(box, parent.getBoundingClientRect()) + reach : 0;
    const name = this.view.locate(parent)?.componentId ?? "the screen";
    if (excess > SLACK) this.#add("overflow", at, `it sticks out of ${name} by ${Math.round(excess)} px`);
  }

  #checkOverlap(siblings: [Located, DOMRect][]): void {
    let open: typeof siblings = [];
    for (const [at, box] of siblings.sort(([, a], [, b]) => a.top - b.top)) {
      open = open.filter(([, other]) => other.bottom - box.top > SLACK);
      for (const [other, { left, right, bottom }] of open) {
        const across = Math.min(right, box.right) - Math.max(left, box.left);
        const down = Math.min(bottom, box.bottom) - box.top;
        const size = `${Math.round(across)} by ${Math.round(down)} px`;
        if (across > SLACK && down > SLACK) this.#add("overlap", at, `it covers ${size} of ${other.componentId}`);
      }
      open.push([at, box]);
    }
  }

  #checkText(text: Text): void {
    const element = text.parentElement;
    if (!text.data.trim() || !element?.checkVisibility(SEEN)) return;
    if (element.getBoundingClientRect().top > this.bottom) return;
    this.#range.selectNodeContents(text);
    const [box, at] = [this.#range.getBoundingClientRect(), this.view.locate(element)];
    if (!at || box.width === 0 || element.closest(".unseen")) return;
    const around = this.#around(element);
    const lines = this.#range.getClientRects().length;
    this.#checkClipping(at, text, box, around);
    if (lines > 1) this.#checkWords(at, text);
    if (element.closest(":disabled, [aria-disabled=true]") || !/[\p{L}\d]/u.test(text.data)) return;
    const { ratio = 21, needed = 0 } = contrast(around.map((it) => this.#style(it))) ?? {};
    const message = `${quote(text.data)} has a contrast of ${ratio.toFixed(1)}, and needs ${needed}`;
    if (ratio < needed) this.#add("low-contrast", at, message);
  }

  #checkClipping(at: Located, text: Text, box: DOMRect, around: Element[]): void {
    for (const element of around) {
      if (this.#scrolls(element)) return;
      const clips = this.#style(element).overflowX !== "visible";
      if (!clips && element !== at.element) continue;
      const frame = element.getBoundingClientRect();
      const excess = Math.max(beyond(box, frame), clips ? box.bottom - frame.bottom : 0);
      if (excess <= SLACK) continue;
      const by = `by ${Math.round(excess)} px`;
      if (clips) this.#add("clipped-text", at, `${quote(text.data)} is cut off ${by}`);
      else this.#add("overflow", at, `${quote(text.data)} sticks out ${by}`);
    }
  }

  #checkWords(at: Located, text: Text): void {
    for (const { 0: word, index } of text.data.slice(0, 2_000).matchAll(WORD)) {
      this.#range.setStart(text, index);
      this.#range.setEnd(text, index + word.length);
      const tops = [...this.#range.getClientRects()].filter((piece) => piece.width > 0).map((piece) => piece.top);
      if (new Set(tops).size < 2 || at.element.clientWidth > 200) continue;
      this.#add("clipped-text", at, `it is so narrow that ${quote(word)} is broken across lines`);
      return;
    }
  }
}
