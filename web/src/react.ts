// "weft-ui/react": <weft-view> as a React component, drawing the application's React components.

import {
  type ComponentType,
  createElement,
  type HTMLAttributes,
  type ReactNode,
  type Ref,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from "react";
import { createPortal, flushSync } from "react-dom";
import {
  type AppComponentProps,
  type AppFunction,
  type Component,
  type Diagnostic,
  type Edit,
  hostedComponent,
  type RendererMessage,
  type UserAction,
  type WeftView as WeftViewElement,
} from "weft-ui";

/** What a React component is given. Its children are React nodes. */
export type WeftProps<P> = AppComponentProps<P, ReactNode>;

// biome-ignore lint/suspicious/noExplicitAny: a registry holds components of every property type.
type AnyReactComponent = ComponentType<WeftProps<any>>;

export interface WeftViewProps extends Omit<HTMLAttributes<HTMLElement>, "children"> {
  /** A list that continues the last one has its new messages applied, and any other starts afresh. */
  messages?: readonly object[];
  catalogs?: object[];
  components?: Record<string, AnyReactComponent>;
  functions?: Record<string, AppFunction>;
  theme?: "light" | "dark" | "auto";
  surface?: string;
  mediaOrigins?: string;
  onAction?(action: UserAction): void;
  onMessage?(message: RendererMessage): void;
  onEdit?(edit: Edit): void;
  /** Without it, faults go to the console. */
  onDiagnostic?(diagnostic: Diagnostic): void;
  ref?: Ref<WeftViewElement>;
}

class Store<T> {
  readonly #listeners = new Set<() => void>();
  constructor(public value: T) {}
  get = () => this.value;
  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  };
  notify(): void {
    for (const listener of this.#listeners) listener();
  }
}

interface Instance {
  key: number;
  name: string;
  element: HTMLElement;
  state: Store<WeftProps<unknown> | undefined>;
}

let lastKey = 0;

export function WeftView(props: WeftViewProps): ReactNode {
  const { messages, catalogs, components = {}, functions, mediaOrigins, ref, ...rest } = props;
  const { onAction, onMessage, onEdit, onDiagnostic, ...attributes } = rest;
  const view = useRef<WeftViewElement>(null);
  const [mounted] = useState(() => new Mounted());
  useSyncExternalStore(mounted.version.subscribe, mounted.version.get, mounted.version.get);
  useImperativeHandle(ref, () => view.current as WeftViewElement, []);

  // In an effect, because React sets neither properties nor listeners on a custom element that it hydrates.
  useLayoutEffect(() => {
    const element = view.current as WeftViewElement;
    const adapted = Object.fromEntries(Object.keys(components).map((name) => [name, mounted.adapt(name)]));
    Object.assign(element, { catalogs, functions, components: adapted });
    const listening = new AbortController();
    element.addEventListener("weft-action", (event) => onAction?.(event.detail), listening);
    element.addEventListener("weft-message", (event) => onMessage?.(event.detail), listening);
    element.addEventListener("weft-edit", (event) => onEdit?.(event.detail), listening);
    element.addEventListener("weft-diagnostic", (event) => onDiagnostic?.(event.detail), listening);
    if (onDiagnostic) element.addEventListener("weft-diagnostic", (event) => event.preventDefault(), listening);
    return () => listening.abort();
  });
  useLayoutEffect(() => {
    (view.current as WeftViewElement).messages = messages;
  }, [messages]);

  // Portals, so that the components see the application's context providers.
  const portals = Array.from(mounted.instances, ({ key, name, element, state }) =>
    createPortal(createElement(Drawn, { component: components[name], state }), element, key),
  );
  return createElement("weft-view", { ...attributes, "media-origins": mediaOrigins, ref: view }, portals);
}

/** The React components that one view has on the screen. */
class Mounted {
  readonly instances = new Set<Instance>();
  readonly version = new Store(0);
  #queued = false;

  adapt(name: string): Component<unknown> {
    const mount = () => {
      const element = document.createElement("div");
      const instance: Instance = {
        key: ++lastKey,
        name,
        element,
        state: new Store<Instance["state"]["value"]>(undefined),
      };
      this.instances.add(instance);
      this.#changed();
      return {
        element,
        update(state: WeftProps<unknown>) {
          instance.state.value = state;
          instance.state.notify();
        },
        dispose: () => {
          this.instances.delete(instance);
          this.#changed();
        },
      };
    };
    return hostedComponent(mount, (outlet) => createElement(Outlet, { outlet }));
  }

  /** One render for a whole batch, done before `apply` resolves. */
  #changed(): void {
    if (this.#queued) return;
    this.#queued = true;
    queueMicrotask(() => {
      this.#queued = false;
      this.version.value++;
      flushSync(() => this.version.notify());
    });
  }
}

function Drawn({ component, state }: { component?: AnyReactComponent; state: Instance["state"] }): ReactNode {
  const props = useSyncExternalStore(state.subscribe, state.get);
  return component && props ? createElement(component, props) : null;
}

function Outlet({ outlet }: { outlet: HTMLElement }): ReactNode {
  const ref = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    ref.current?.append(outlet);
    return () => outlet.remove();
  }, [outlet]);
  return createElement("div", { ref });
}
