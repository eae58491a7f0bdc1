// The choice of catalog, and the editor for the user's own.

import { type Components, h, setText } from "weft-ui";
import { componentNames, type Setup } from "../compile.ts";
import { saved } from "../saved.ts";
import { notice, select } from "../widgets.ts";
import starter from "./own-catalog.txt";
import { sketch } from "./sketch.ts";
import { Source } from "./source.ts";

export interface CatalogChoice {
  catalogs: Setup["catalogs"];
  /** What the view lacks: the user's catalog, and stand-ins for its components. */
  own: object[];
  components: Components;
}

const SETS: [string, string][] = [
  ["extended", "Extended"],
  ["basic", "Basic"],
  ["extended own", "Extended and yours"],
  ["own", "Yours alone"],
];

export class CatalogPanel {
  readonly #set = select("Catalog", SETS, () => this.#change());
  readonly #source = new Source({ label: "Your catalog", tagged: false, onChange: () => this.#change() });
  readonly #error = notice("");
  readonly #hint = h("p", {}, "Paste a catalog's JSON Schema. Components that Weft cannot draw are sketched.");
  readonly element = h("div", "catalog", h("div", {}, this.#set, this.#hint, this.#error), this.#source.element);
  /** The last choice that could be loaded. */
  choice: CatalogChoice = { catalogs: ["extended"], own: [], components: {} };

  constructor(readonly onChange: () => void) {
    this.#set.value = saved.get("catalogs") ?? "extended";
    this.#source.text = saved.get("catalog") ?? starter;
    this.#read();
  }

  /** The gallery's examples need the extended catalog. */
  includeExtended(): void {
    if (this.#set.value.includes("extended")) return;
    this.#set.value = "extended";
    this.#change();
  }

  #change(): void {
    saved.set("catalogs", this.#set.value);
    saved.set("catalog", this.#source.text);
    if (this.#read()) this.onChange();
  }

  #read(): boolean {
    const names = this.#set.value.split(" ");
    this.#source.element.hidden = this.#hint.hidden = !names.includes("own");
    try {
      const own = names.includes("own") ? [JSON.parse(this.#source.text.trim())] : [];
      const catalogs = names.map((name) => (name === "own" ? own[0] : name));
      const drawn = new Set(componentNames(["extended"]));
      const sketches = componentNames(catalogs).flatMap((name) => (drawn.has(name) ? [] : [[name, sketch(name)]]));
      this.choice = { catalogs, own, components: Object.fromEntries(sketches) };
      setText(this.#error, "");
    } catch (error) {
      setText(this.#error, (error as Error).message);
    }
    this.#error.hidden = !this.#error.textContent;
    return this.#error.hidden;
  }
}
