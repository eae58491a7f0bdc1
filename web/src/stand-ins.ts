// What is drawn where a component has not arrived, is loading, or cannot be drawn.

import type { Child, ChildList, Component } from "./component.ts";
import { h } from "./dom.ts";
import type { NodeId } from "./patch.ts";
import { words } from "./words.ts";

export const skeleton: Component = {
  draw: () => ({ element: h("div", "skeleton"), update() {} }),
};

/** Its children are still drawn: one missing component must not blank what it holds. */
export function unavailable(name: string): Component {
  return {
    draw(context) {
      const children = h("div", "column");
      return {
        element: h("div", "unavailable", h("p", "caption", words.cannotDraw(name)), children),
        update: (props) => context.place(children, { "@nodes": childrenIn(props) }),
      };
    },
  };
}

/** The children named anywhere in a value. */
export function childrenIn(value: unknown, found: NodeId[] = []): NodeId[] {
  if (typeof value !== "object" || value === null) return found;
  if ("@node" in value) found.push((value as Child)["@node"]);
  else if ("@nodes" in value) for (const id of (value as ChildList)["@nodes"]) found.push(id);
  else for (const key in value) childrenIn((value as Record<string, unknown>)[key], found);
  return found;
}
