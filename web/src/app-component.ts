// The application's own components. They live in the page's DOM, where the page's styles reach them,
// and show in the view through a slot.

import type { Action, Child, ChildList, Component, Context } from "./component.ts";
import { h } from "./dom.ts";
import type { FailedCheck } from "./patch.ts";

/** A component's properties, with each action as a function and each child or child list as a `Slot`. */
export type AppProps<P, Slot = HTMLElement> = { [K in keyof P]?: AppValue<P[K], Slot> };

type AppValue<V, Slot> = V extends Action
  ? (event?: Event | { nativeEvent: Event }) => void
  : V extends Child | ChildList
    ? Slot
    : V extends object
      ? { [K in keyof V]: AppValue<V[K], Slot> }
      : V;

export interface AppComponentProps<P, Slot = HTMLElement> {
  props: AppProps<P, Slot>;
  /** Writes what the user entered to the data that a property is bound to. */
  input<K extends keyof P & string>(property: K, value: P[K]): void;
  /** The checks that fail now. The view shows their messages below the component. */
  checks: FailedCheck[];
}

export interface Hosted<P, Slot> {
  element: HTMLElement;
  update(state: AppComponentProps<P, Slot>): void;
  dispose?(): void;
}

/** Draws a component with the custom element `tag`, on which it sets `props`, `input` and `checks`. */
export function elementComponent<P>(tag: string): Component<P> {
  return hostedComponent<P, HTMLElement>(
    () => {
      const element = document.createElement(tag);
      return { element, update: (state) => Object.assign(element, state) };
    },
    (outlet) => outlet,
  );
}

/** Adapts a framework: `mount` makes one instance, and `toSlot` wraps an element that holds drawn children. */
export function hostedComponent<P, Slot>(
  mount: () => Hosted<P, Slot>,
  toSlot: (outlet: HTMLElement) => Slot,
): Component<P> {
  return {
    draw(context) {
      const hosted = mount();
      const convert = converter(context as Context<unknown>, toSlot);
      const input = context.input.bind(context);
      return {
        element: portal(hosted.element, context.uid),
        control: hosted.element,
        update(props) {
          const own = Object.fromEntries(Object.entries(props).filter(([name]) => !name.startsWith("@")));
          hosted.update({ props: convert(own, "") as AppProps<P, Slot>, input, checks: props["@checks"] ?? [] });
        },
        dispose: () => hosted.dispose?.(),
      };
    },
  };
}

function converter<Slot>(context: Context<unknown>, toSlot: (outlet: HTMLElement) => Slot) {
  const outlets = new Map<string, { container: HTMLElement; slot: Slot }>();
  return function convert(value: unknown, path: string): unknown {
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item, index) => convert(item, `${path}/${index}`));
    if ("@action" in value) {
      return (event?: Event | { nativeEvent: Event }) =>
        context.act(value as Action, event && "nativeEvent" in event ? event.nativeEvent : event);
    }
    if ("@node" in value || "@nodes" in value) {
      let outlet = outlets.get(path);
      if (!outlet) {
        const [host, container] = [h("div"), h("div", "outlet column")];
        const root = host.attachShadow({ mode: "open" });
        root.adoptedStyleSheets = context.sheets;
        root.append(h("div", "surfaces", container));
        outlet = { container, slot: toSlot(host) };
        outlets.set(path, outlet);
      }
      context.place(outlet.container, value as Child | ChildList);
      return outlet.slot;
    }
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, convert(item, `${path}/${key}`)]));
  };
}

/** An element that shows `content` while keeping it a child of the nearest shadow host. */
function portal(content: HTMLElement, name: string): HTMLElement {
  if (!customElements.get("weft-portal")) {
    customElements.define(
      "weft-portal",
      class extends HTMLElement {
        declare content: HTMLElement;
        connectedCallback() {
          const { host } = this.getRootNode() as ShadowRoot;
          if (this.content.parentNode !== host) host?.append(this.content);
        }
        connectedMoveCallback() {
          this.connectedCallback();
        }
        disconnectedCallback() {
          if (!this.isConnected) this.content.remove();
        }
      },
    );
  }
  content.slot = name;
  const element = Object.assign(document.createElement("weft-portal"), { content });
  element.append(h("slot", { name }));
  return element;
}
