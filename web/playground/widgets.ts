// The playground's own small controls.

import type { IconNode } from "lucide";
import { drawIcon, h } from "weft-ui";

export function button(label: string, shapes: IconNode | undefined, press: () => void): HTMLButtonElement {
  const element = h(
    "button",
    { class: "button", type: "button" },
    shapes ? drawIcon(shapes) : "",
    h("span", {}, label),
  );
  element.addEventListener("click", press);
  return element;
}

export function iconButton(label: string, icons: IconNode[], press: () => void): HTMLButtonElement {
  const attributes = { class: "button bare", type: "button", "aria-label": label, title: label };
  const element = h("button", attributes, ...icons.map(drawIcon));
  element.addEventListener("click", press);
  return element;
}

export function select(label: string, options: [value: string, text: string][], pick: (value: string) => void) {
  const element = h("select", { "aria-label": label }, ...options.map(([value, text]) => h("option", { value }, text)));
  element.addEventListener("change", () => pick(element.value));
  return element;
}

export interface Choice {
  value: string;
  label: string;
  /** Shown in place of the label. */
  icon?: IconNode;
}

/** A row of radio buttons. Each has a `small` for a count beside its label. */
export function segments(label: string, choices: Choice[], pick: (value: string) => void) {
  const parts = new Map(
    choices.map(({ value, label: text, icon }) => {
      const input = h("input", { type: "radio", name: label, value, "aria-label": icon && text });
      const note = h("small");
      input.addEventListener("change", () => pick(value));
      return [
        value,
        { input, note, element: h("label", { title: icon && text }, input, icon ? drawIcon(icon) : text, note) },
      ];
    }),
  );
  const labels = [...parts.values()].map(({ element }) => element);
  return {
    element: h("div", { class: "segments", role: "radiogroup", "aria-label": label }, ...labels),
    set(value: string): void {
      for (const [key, { input }] of parts) input.checked = key === value;
    },
    note(value: string, text: string): void {
      parts.get(value)?.note.replaceChildren(text);
    },
  };
}

export function notice(text: string): HTMLElement {
  return h("p", { class: "notice", role: "alert" }, text);
}
