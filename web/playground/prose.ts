import { h } from "weft-ui";

const BASIC = "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json";

/** A model's words around its screens. A view draws them, so its rules for links and images hold here too. */
export class Prose {
  readonly element = h("weft-view", "prose");
  #text = "";
  #stale = false;

  constructor() {
    const components = [{ id: "root", component: "Text", text: { "@path": "/text" } }];
    void this.element.apply({ version: "1.0", createSurface: { surfaceId: "prose", catalogId: BASIC, components } });
  }

  append(piece: string): void {
    if (piece) this.set(this.#text + piece);
  }

  /** Changes that come together, as a history's do, are drawn once. */
  set(text: string): void {
    this.#text = text;
    this.element.hidden = !text.trim();
    if (this.#stale) return;
    this.#stale = true;
    queueMicrotask(() => {
      this.#stale = false;
      void this.element.setData("prose", "/text", this.#text.trim());
    });
  }
}
