// Which component draws a name.

import { basicComponents } from "./basic/index.ts";
import type { AnyComponent, ComponentSource } from "./component.ts";
import { patiently } from "./patiently.ts";

/** Components by name. The key `"<catalogId>#Name"` applies in that catalog only, and wins over `"Name"`. */
export type Components = Record<string, ComponentSource>;

type Loader = Extract<ComponentSource, () => unknown>;

const defined: Components = { ...basicComponents };
const loaded = new WeakMap<Loader, AnyComponent>();
let extended: Components | undefined;

/** Adds or replaces components in every view. `WeftView.components` does so in one. */
export function defineComponents(components: Components): void {
  Object.assign(defined, components);
}

/** The component for a name: at once if it is loaded, and otherwise as a promise. */
export function findComponent(
  own: Components,
  name: string,
  catalogId: string | undefined,
): AnyComponent | undefined | Promise<AnyComponent | undefined> {
  const source = pick(own, name, catalogId) ?? pick(defined, name, catalogId) ?? pick(extended ?? {}, name, catalogId);
  if (typeof source === "function") return loaded.get(source) ?? load(source);
  if (source || extended) return source;
  return patiently(() => import("./extended/index.ts")).then((module) => {
    extended = module.components;
    return findComponent(own, name, catalogId);
  });
}

function pick(components: Components, name: string, catalogId: string | undefined): ComponentSource | undefined {
  if (catalogId && Object.hasOwn(components, `${catalogId}#${name}`)) return components[`${catalogId}#${name}`];
  return Object.hasOwn(components, name) ? components[name] : undefined;
}

async function load(loader: Loader): Promise<AnyComponent> {
  const component = await loader();
  // Each use of a component that is still loading calls the loader; all must get the same one.
  if (!loaded.has(loader)) loaded.set(loader, component);
  return loaded.get(loader) ?? component;
}
