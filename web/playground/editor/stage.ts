// The editor's screen, with its theme and phone previews.

import { Monitor, Moon, Smartphone, Sun } from "lucide";
import { type Components, h, type Located } from "weft-ui";
import type { Message } from "../compile.ts";
import { Prose } from "../prose.ts";
import { segments, select } from "../widgets.ts";

/** A theme is a few tokens. These show how far that goes. */
const THEMES: Record<string, Record<string, string>> = {
  Indigo: {},
  Forest: { accent: "light-dark(#0f7050, #6fdcb0)", radius: "14px", "series-2": "#8b93a5" },
  Ember: { accent: "light-dark(#b93c0b, #fda474)", radius: "6px", font: "Charter, Georgia, 'Liberation Serif', serif" },
  Ink: { accent: "light-dark(#18181d, #f1f1f4)", radius: "2px", space: "3.5px" },
};

export class Stage {
  readonly view = h("weft-view", "screen");
  readonly #words = h("div", "words");
  readonly #sheet = h("div", "sheet", this.#words, this.view);
  readonly element = h("div", { class: "stage", tabindex: 0, role: "group", "aria-label": "Preview" }, this.#sheet);
  readonly controls = this.#controls();
  /** The catalog of each surface on the screen. */
  #live = new Map<string, unknown>();
  #prose: Prose | undefined;
  #outlined: Located[] = [];

  useCatalog(catalogs: object[], components: Components): void {
    Object.assign(this.view, { catalogs, components });
    this.clear();
  }

  clear(): void {
    this.#live.clear();
    this.#prose?.set("");
    void this.view.reset();
  }

  /** Draws more of a stream. */
  add(prose: string, messages: Message[]): Promise<void> {
    if (prose.trim()) this.#prose ??= new Prose();
    if (this.#prose && !this.#prose.element.parentNode) this.#words.append(this.#prose.element);
    this.#prose?.append(prose);
    for (const { createSurface, deleteSurface } of messages) {
      if (createSurface) this.#live.set(createSurface.surfaceId, createSurface.catalogId);
      if (deleteSurface) this.#live.delete(deleteSurface.surfaceId);
    }
    return this.view.apply(messages);
  }

  /** Draws another version of the reply over this one, so that open tabs and scroll positions stay. */
  async replace(prose: string, messages: Message[]): Promise<void> {
    const created = messages.flatMap(({ createSurface }) => createSurface ?? []);
    const same = ({ surfaceId, catalogId, components }: (typeof created)[number]) =>
      this.#live.has(surfaceId) && this.#live.get(surfaceId) === catalogId && components?.length;
    const inPlace = created.length === this.#live.size && created.every(same) && !messages.some((m) => m.deleteSurface);
    if (!inPlace) this.clear();
    this.#prose?.set("");
    await this.add(prose, inPlace ? messages.flatMap(asUpdates) : messages);
    await this.view.settle();
  }

  outline(found: Located[]): void {
    for (const { element } of this.#outlined) Object.assign(element.style, { outline: "", outlineOffset: "" });
    for (const { element } of found)
      Object.assign(element.style, { outline: "1.5px dashed var(--w-accent)", outlineOffset: "2px" });
    this.#outlined = found;
  }

  #controls(): HTMLElement[] {
    const { dataset } = this.element;
    const widths = [
      { value: "desktop", label: "Desktop", icon: Monitor },
      { value: "phone", label: "Phone", icon: Smartphone },
    ];
    const schemes = [
      { value: "light", label: "Light", icon: Sun },
      { value: "dark", label: "Dark", icon: Moon },
    ];
    const width = segments("Width", widths, (value) => Object.assign(dataset, { width: value }));
    const scheme = segments("Colour scheme", schemes, (value) => Object.assign(dataset, { theme: value }));
    const followPage = () => {
      delete dataset.theme;
      scheme.set(document.documentElement.dataset.theme ?? "light");
    };
    new MutationObserver(followPage).observe(document.documentElement, { attributeFilter: ["data-theme"] });
    followPage();
    width.set("desktop");
    width.element.classList.add("roomy");
    const themes = Object.keys(THEMES).map((name): [string, string] => [name, name]);
    const theme = select("Theme", themes, (name) => {
      this.#sheet.style.cssText = "";
      for (const [token, value] of Object.entries(THEMES[name] ?? {}))
        this.#sheet.style.setProperty(`--weft-${token}`, value);
    });
    return [theme, scheme.element, width.element];
  }
}

function asUpdates(message: Message): Message[] {
  if (!message.createSurface) return [message];
  const { surfaceId, components, dataModel = {} } = message.createSurface;
  return [
    { version: "1.0", updateDataModel: { surfaceId, value: dataModel } },
    { version: "1.0", updateComponents: { surfaceId, components } },
  ];
}
