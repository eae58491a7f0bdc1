// <weft-view>: an engine, the tree that draws its patches, and the events that an application hears.

import { setAttribute } from "./dom.ts";
import {
  type AppFunction,
  type Batch,
  type Diagnostic,
  type Edit,
  Engine,
  type Json,
  load,
  loadDeferred,
  NeedsDeferred,
  type RendererMessage,
} from "./engine.ts";
import { levelHeadings } from "./headings.ts";
import { mediaAccess } from "./media-policy.ts";
import { ViewNode } from "./node.ts";
import type { Components } from "./registry.ts";
import { Tree } from "./tree.ts";

/** A2UI's `action` message, without its envelope. */
export interface UserAction {
  name: string;
  surfaceId: string;
  sourceComponentId: string;
  timestamp: string;
  context: Record<string, Json>;
  userMessage?: string;
}

export interface WeftEvents {
  /** The user ran an event action. */
  "weft-action": CustomEvent<UserAction>;
  /** Any message for the agent, actions included. */
  "weft-message": CustomEvent<RendererMessage>;
  /** The user changed a bound value. */
  "weft-edit": CustomEvent<Edit>;
  /** A fault also goes to the console, unless this is cancelled. */
  "weft-diagnostic": CustomEvent<Diagnostic>;
}

export interface Located {
  surfaceId: string;
  componentId: string;
  /** Null for one that has not arrived. */
  component: string | null;
  element: HTMLElement;
}

// A server that renders the application's page imports this module too.
const Base = (globalThis.HTMLElement ?? Object) as typeof HTMLElement;

export class WeftView extends Base {
  static readonly observedAttributes = ["surface", "media-origins"];

  /** Catalogs beside the basic one, as JSON Schemas. Read before each `apply`. */
  declare catalogs: object[] | undefined;
  /** Components for this view alone. Read as each node is drawn. */
  declare components: Components | undefined;
  /** The application's functions, by the names that a catalog declares. Read before each `apply`. */
  declare functions: Record<string, AppFunction> | undefined;
  /** These three reflect their attributes. */
  declare theme: "light" | "dark" | "auto" | undefined;
  declare surface: string | undefined;
  declare mediaOrigins: string | undefined;

  readonly #consented = new Set<string>();
  readonly #tree = new Tree({
    components: () => this.components ?? {},
    locale: () => this.#locale,
    input: (node, property, value) => this.#engine?.input(node, property, value),
    trigger: (node, handle, gesture) => this.#engine?.trigger(node, handle, gesture),
    mediaAccess: (url) => mediaAccess(url, this.mediaOrigins?.split(/[\s,]+/) ?? [], this.#consented),
    allowMedia: (url) => this.#consented.add(url),
    diagnose: (diagnostic) => this.#diagnose(diagnostic),
  });
  #engine: Engine | undefined;
  #locale: string | undefined;
  /** The catalogs and the names of the functions that the engine has been given. */
  readonly #given = new Set<object | string>();
  #messages: readonly object[] = [];
  /** Once a call has needed the deferred part, all later ones wait for it too. */
  #held: Promise<void> | undefined;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = this.#tree.sheets;
    root.append(this.#tree.element);
  }

  connectedCallback(): void {
    // A value that was assigned before the element was defined hides its setter.
    for (const name of ["theme", "surface", "mediaOrigins", "messages"] as const) {
      if (!Object.hasOwn(this, name)) continue;
      const value = this[name];
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
  }

  static {
    for (const [name, attribute] of Object.entries({
      theme: "theme",
      surface: "surface",
      mediaOrigins: "media-origins",
    })) {
      Object.defineProperty(WeftView.prototype, name, {
        get(this: Element) {
          return this.getAttribute(attribute) ?? undefined;
        },
        set(this: Element, value: string | null | undefined) {
          setAttribute(this, attribute, value ?? undefined);
        },
      });
    }
  }

  /** Applies A2UI messages: one, an array, `{messages}`, or JSON or JSON Lines text. Resolves once they are drawn. */
  apply(messages: string | object): Promise<void> {
    return this.#run((engine) => engine.apply(messages));
  }

  /** Says that the stream has ended, which takes out the skeletons of components that never arrived. */
  settle(): Promise<void> {
    return this.#run((engine) => engine.settle());
  }

  /** Drops every surface and its data, and forgets catalogs that are no longer in `catalogs`. */
  reset(): Promise<void> {
    this.#messages = [];
    return this.#inTurn(() => {
      this.#tree.apply(this.surfaceIds.map((surfaceId) => ["close", surfaceId]));
      this.#engine?.dispose();
      this.#engine = undefined;
      this.#given.clear();
    });
  }

  /** For templates: a list that continues the last one has its new messages applied, and any other starts afresh. */
  get messages(): readonly object[] {
    return this.#messages;
  }

  set messages(messages: readonly object[] | undefined) {
    const next = [...(messages ?? [])];
    const same = (a: object, b?: object) => a === b || JSON.stringify(a) === JSON.stringify(b);
    if (!this.#messages.every((message, index) => same(message, next[index]))) void this.reset();
    const added = next.slice(this.#messages.length);
    this.#messages = next;
    if (added.length > 0) void this.apply(added);
  }

  get surfaceIds(): string[] {
    return [...this.#tree.surfaces.keys()];
  }

  getData(surfaceId: string, path = "/"): Json | undefined {
    return this.#engine?.getData(surfaceId, path);
  }

  setData(surfaceId: string, path: string, value: Json): Promise<void> {
    return this.#run((engine) => engine.setData(surfaceId, path, value));
  }

  /** The `a2uiRendererDataModel` to send with a message, without obscured values; null if no surface asks for it. */
  dataModel(): Json {
    return this.#engine?.dataModel() ?? null;
  }

  /** The `a2uiRendererCapabilities` to send to an agent. */
  capabilities(): Promise<Json> {
    return this.#run((engine) => engine.capabilities());
  }

  /** The innermost component that an event came from, or that an element is part of. */
  locate(target: Event | Element): Located | undefined {
    const path = target instanceof Event ? target.composedPath() : ancestors(target);
    const node = path.map(ViewNode.of).find((node) => node && this.#tree.has(node));
    return node && located(node);
  }

  /** The components on the screen that match. A template gives one for each item. */
  find({ surfaceId, componentId }: { surfaceId?: string; componentId?: string } = {}): Located[] {
    return [...this.#tree.nodes.values()]
      .filter((node) => node.drawing && (surfaceId ?? node.surfaceId) === node.surfaceId)
      .filter((node) => (componentId ?? node.componentId) === node.componentId)
      .map(located);
  }

  attributeChangedCallback(name: string): void {
    if (name === "surface") this.#showSurfaces();
    else for (const node of this.#tree.nodes.values()) if (node.drawing) node.update();
  }

  /** Every call waits on the same promises, so calls take effect in the order in which they were made. */
  async #inTurn<T>(step: () => T): Promise<T> {
    await load();
    try {
      if (!this.#held) return step();
    } catch (error) {
      if (!(error instanceof NeedsDeferred)) throw error;
      this.#held = loadDeferred();
      this.#held.catch(() => {
        this.#held = undefined;
      });
    }
    await this.#held;
    return step();
  }

  async #run<T>(step: (engine: Engine) => T): Promise<T> {
    const result = await this.#inTurn(() => step(this.#prepare()));
    while (this.#tree.loading.size > 0) await Promise.all(this.#tree.loading);
    return result;
  }

  #prepare(): Engine {
    if (!this.#engine) {
      this.#locale = this.#findLocale();
      this.#engine = new Engine((batch) => this.#draw(batch), { locale: this.#locale });
    }
    for (const catalog of this.catalogs ?? []) {
      if (this.#given.has(catalog)) continue;
      this.#engine.addCatalog(catalog);
      this.#given.add(catalog);
    }
    for (const name of Object.keys(this.functions ?? {})) {
      if (this.#given.has(name)) continue;
      this.#engine.addFunction(name, (args, context) => this.functions?.[name]?.(args, context));
      this.#given.add(name);
    }
    return this.#engine;
  }

  /** The nearest `lang`, unless the browser's own locale is a more exact form of it. */
  #findLocale(): string | undefined {
    const lang = ancestors(this)
      .find((element) => element.hasAttribute("lang"))
      ?.getAttribute("lang");
    try {
      return lang && !navigator.language.startsWith(lang) ? Intl.getCanonicalLocales(lang)[0] : undefined;
    } catch {
      return undefined;
    }
  }

  #draw({ patches, messages, diagnostics, edits, open }: Batch): void {
    const focused = this.shadowRoot?.activeElement as HTMLElement | null;
    this.#tree.apply(patches);
    // Where there is no `moveBefore`, an element that changes parent loses the focus.
    if (focused?.isConnected && !this.shadowRoot?.activeElement) focused.focus({ preventScroll: true });
    if (patches.some((patch) => patch[0] === "open")) this.#showSurfaces();
    levelHeadings(this.#tree.element);
    for (const url of open) window.open(url, "_blank", "noopener,noreferrer");
    for (const diagnostic of diagnostics) this.#diagnose(diagnostic);
    for (const edit of edits) this.#emit("weft-edit", edit.obscured ? { ...edit, value: null } : edit);
    for (const message of messages) {
      if (message.action) this.#emit("weft-action", message.action as UserAction);
      this.#emit("weft-message", message);
    }
  }

  #showSurfaces(): void {
    const only = this.getAttribute("surface");
    for (const [id, surface] of this.#tree.surfaces) surface.hidden = Boolean(only) && id !== only;
  }

  /** A page that does not listen would otherwise stay blank with no word of why. */
  #diagnose(diagnostic: Diagnostic): void {
    const unhandled = this.#emit("weft-diagnostic", diagnostic);
    if (unhandled && diagnostic.severity === "fault")
      console.warn(`weft-view: ${diagnostic.message}. ${diagnostic.hint}`);
  }

  #emit<K extends keyof WeftEvents>(type: K, detail: WeftEvents[K]["detail"]): boolean {
    const cancelable = type === "weft-diagnostic";
    return this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true, composed: true, cancelable }));
  }
}

function located({ surfaceId, componentId, component, drawing }: ViewNode): Located {
  return { surfaceId, componentId, component, element: drawing.element };
}

/** An element and those around it, through slots and shadow roots. */
function ancestors(element: Element | undefined): Element[] {
  const path: Element[] = [];
  for (let at = element; at; at = at.assignedSlot ?? at.parentElement ?? (at.parentNode as ShadowRoot | null)?.host) {
    path.push(at);
  }
  return path;
}

declare global {
  interface HTMLElementTagNameMap {
    "weft-view": WeftView;
  }
  interface GlobalEventHandlersEventMap extends WeftEvents {}
}
