// What lies behind the screen: its messages, its data, and what it sent back.

import { h, setText, type WeftView } from "weft-ui";
import type { Message } from "../compile.ts";
import { segments } from "../widgets.ts";

/** Of a longer list, the latest are shown. */
const ENTRIES = 300;

export class Inspector {
  readonly #messages = h("div", { class: "entries", tabindex: 0, "data-empty": "No messages yet." });
  readonly #data = h("pre", { class: "json", tabindex: 0 });
  readonly #events = h("div", {
    class: "entries",
    tabindex: 0,
    "data-empty": "Press or type on the screen to see what it sends.",
  });
  readonly #panels: Record<string, HTMLElement>;
  readonly #tabs: ReturnType<typeof segments>;
  readonly #counts = { Messages: 0, Events: 0 };
  readonly #view: WeftView;
  readonly element: HTMLElement;

  constructor(view: WeftView, catalog: HTMLElement) {
    this.#view = view;
    this.#panels = { Messages: this.#messages, Data: this.#data, Events: this.#events, Catalog: catalog };
    const choices = Object.keys(this.#panels).map((name) => ({ value: name, label: name }));
    this.#tabs = segments("Inspect", choices, (name) => this.#open(name));
    const attributes = { class: "pane inspector", "aria-label": "Inspector" };
    this.element = h("section", attributes, h("div", "bar", this.#tabs.element), ...Object.values(this.#panels));
    view.addEventListener("weft-message", ({ detail }) => this.#log("Events", this.#events, [detail]));
    view.addEventListener("weft-edit", ({ detail: { obscured, ...edit } }) => {
      this.#log("Events", this.#events, [{ edit: obscured ? { ...edit, value: "(obscured)" } : edit }]);
      this.showData();
    });
    this.#open("Messages");
  }

  clear(name: "Messages" | "Events"): void {
    this.#counts[name] = 0;
    this.#panels[name]?.replaceChildren();
    this.#tabs.note(name, "");
  }

  addMessages(messages: Message[]): void {
    this.#log("Messages", this.#messages, messages);
  }

  showData(): void {
    if (this.#data.hidden) return;
    const models = this.#view.surfaceIds.map((id) => [id, this.#view.getData(id)] as const);
    drawJson(this.#data, models.length === 1 ? models[0]?.[1] : Object.fromEntries(models));
  }

  #open(name: string): void {
    this.#tabs.set(name);
    for (const [key, panel] of Object.entries(this.#panels)) panel.hidden = key !== name;
    this.showData();
  }

  /** The newest entry is open, unless it is one of many. */
  #log(name: "Messages" | "Events", list: HTMLElement, messages: object[]): void {
    if (messages.length === 0) return;
    this.#counts[name] += messages.length;
    this.#tabs.note(name, String(this.#counts[name]));
    const first = list.childElementCount === 0;
    for (const open of list.querySelectorAll("[open]")) open.removeAttribute("open");
    const entries = messages
      .slice(-ENTRIES)
      .map((message, index) => entry(message, name === "Events" || (first && index === 0)));
    list.append(...entries);
    while (list.childElementCount > ENTRIES) list.firstChild?.remove();
    if (!first) list.scrollTop = list.scrollHeight;
  }
}

function entry(message: object, open: boolean): HTMLElement {
  const [kind = "", body] = Object.entries(message).find(([key]) => key !== "version") ?? [];
  const ids = body.components?.map(({ id }: { id: string }) => id).join(", ");
  const json = h("pre", { class: "json", tabindex: 0 });
  const element = h(
    "details",
    { open },
    h("summary", {}, h("b", {}, kind), h("span", {}, body.name ?? body.path ?? ids ?? "")),
    json,
  );
  const draw = () => json.firstChild ?? drawJson(json, message);
  element.addEventListener("toggle", draw);
  if (open) draw();
  return element;
}

/** Longer JSON is not coloured, which would take thousands of elements. */
const COLORED_LENGTH = 30_000;

function drawJson(element: HTMLElement, value: unknown): void {
  // A list of ids or numbers reads better on one line. A line break is never inside a JSON string.
  const text = JSON.stringify(value ?? {}, null, 2).replace(/\[\n(?: +(?:"[\w-]*"|[-\d.]+),?\n)+ *\]/g, (list) =>
    list.replace(/,\n */g, ", ").replace(/\n */g, ""),
  );
  if (text.length > COLORED_LENGTH) {
    setText(element, text);
    return;
  }
  const pieces = text.split(/("(?:[^"\\]|\\.)*":?|-?\d[\d.e+-]*|true|false|null)/);
  const kind = (piece: string) => (piece.endsWith(":") ? "key" : piece.startsWith('"') ? "string" : "number");
  element.replaceChildren(...pieces.map((piece, index) => (index % 2 ? h("span", kind(piece), piece) : piece)));
}
