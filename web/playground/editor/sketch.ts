// Stands in for a component of the user's own catalog, whose code the playground does not have.

import { type Action, type Child, type ChildList, type Component, h, setText, toText } from "weft-ui";

const styles = `
.sketch { display: grid; gap: var(--w-2); padding: var(--w-3) var(--w-4); border: 1px dashed var(--w-border-strong);
  border-radius: var(--w-radius); background: var(--w-surface); }
.sketch > b { color: var(--w-accent); font: 600 var(--w-size-sm) var(--w-mono); }
.sketch > p { white-space: pre-wrap; }
.sketch > :empty { display: none; }`;

/** Shows the component's name and values, its children, and a button for each of its actions. */
export function sketch(name: string): Component {
  return {
    styles,
    draw(context) {
      const [values, children, buttons] = [h("p"), h("div", "column"), h("div", "row")];
      return {
        element: h("div", "sketch", h("b", {}, name), values, children, buttons),
        update(props) {
          const own = Object.entries(props).filter(([key]) => !key.startsWith("@"));
          const actions = own.filter(([, value]) => Object.hasOwn(Object(value), "@action"));
          const plain = own.filter(([, value]) => !/^\{"@(action|nodes?)"/.test(toText(value)));
          setText(values, plain.map(([key, value]) => `${key}: ${toText(value)}`).join("\n"));
          context.place(children, { "@nodes": nodesIn(own) });
          buttons.replaceChildren(
            ...actions.map(([key, action]) => {
              const button = h("button", { class: "btn", type: "button" }, key);
              button.addEventListener("click", (event) => context.act(action as Action, event));
              return h("div", "button", button);
            }),
          );
        },
      };
    },
  };
}

function nodesIn(value: unknown): number[] {
  if (typeof value !== "object" || value === null) return [];
  if ("@node" in value) return [(value as Child)["@node"]];
  return "@nodes" in value ? (value as ChildList)["@nodes"] : Object.values(value).flatMap(nodesIn);
}
