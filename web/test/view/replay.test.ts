// However a screen was reached, its DOM is that of a view that was given the final state at once.

import assert from "node:assert/strict";
import { test } from "node:test";
import { surface } from "../support/browser.ts";
import { seeded } from "../support/random.ts";
import { at, column, field, set, text, update, useView } from "../support/view.ts";

const the = useView();
const random = seeded(11);
const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)] as T;

/** Applies each step to the page's view, and returns the first whose DOM differs from a fresh view's. */
function firstDifference(steps: { messages: object[]; whole: object }[]) {
  return the.page.evaluate(async (steps) => {
    const outline = (node: Node): unknown =>
      node instanceof Element
        ? [
            node.localName,
            [...node.classList].sort(),
            (node as HTMLInputElement).value,
            ...[...node.childNodes].map(outline),
          ]
        : node.textContent;
    const [ours, fresh] = [view, document.createElement("weft-view")];
    for (const [index, { messages, whole }] of steps.entries()) {
      view.shadowRoot?.querySelector("input")?.focus();
      await Promise.all([fresh.reset(), fresh.apply(whole), ours.apply(messages)]);
      const [got, wanted] = [ours, fresh].map(({ shadowRoot }) =>
        JSON.stringify(outline(shadowRoot?.firstChild as Node)),
      );
      if (got !== wanted) return { index, messages, got, wanted };
    }
    return null;
  }, steps);
}

test("random updates to components and data", async () => {
  const ids = ["root", "a", "b", "c", "d", "e", "f", "g"];
  const component = (id: string) => {
    const later = [...ids.slice(ids.indexOf(id) + 1), "missing"];
    return pick<object>([
      column(
        id,
        later.filter(() => random() < 0.5).sort(() => random() - 0.5),
      ),
      { id, component: "Row", children: [pick(later), pick(later)] },
      column(id, { componentId: "g", path: "/items" }),
      { id, component: "Card", child: pick(later) },
      { id, component: "Modal", trigger: pick(later), content: pick(later) },
      { id, component: "Tabs", tabs: later.slice(0, pick([1, 2, 3])).map((child) => ({ title: child, child })) },
      ...(id === "root" ? [] : [field(id, { value: at("/note"), variant: pick(["longText", "shortText"]) })]),
    ]);
  };
  const state = new Map<string, object>([["g", text("g", at("name"))]]);
  const model: Record<string, unknown> = {};
  const steps = Array.from({ length: 300 }, (_, index) => {
    const messages = Array.from({ length: pick([1, 1, 3]) }, () => {
      if (random() < 0.7) {
        const id = pick(ids.slice(0, -1));
        state.set(id, component(id));
        return update(state.get(id) as object);
      }
      const key = pick(["note", "items"]);
      model[key] =
        key === "note"
          ? `${random()}`
          : Array.from({ length: pick([0, 1, 3, 90, 100]) }, () => ({ name: pick(["x", "# y"]) }));
      return set(`/${key}`, model[key]);
    });
    const whole = surface([...state.values()], { ...model });
    return { messages: index === 0 ? [whole] : messages, whole };
  });
  assert.equal(await firstDifference(steps), null);
});

test("a long document that arrives in pieces", async () => {
  const sentence = "Some *words* that run on for a while, so that the text gets long. ";
  const blocks = [
    sentence.repeat(3),
    "## Heading",
    "- one\n\n- two",
    `\`\`\`\ncode\n\n${sentence}\n\`\`\``,
    "a | b\n-|-\n1 | 2",
    "[ref]",
  ];
  const document = `${Array.from({ length: 70 }, () => pick(blocks)).join("\n\n")}\n\n[ref]: https://example.com/`;
  const steps = [];
  for (let end = 0; end < document.length + 40; end += pick([3, 17, 40])) {
    const whole = surface([text("root", at("/text"))], { text: document.slice(0, end) });
    steps.push({ messages: [end === 0 ? whole : set("/text", document.slice(0, end))], whole });
  }
  assert.equal(await firstDifference(steps), null);
});
