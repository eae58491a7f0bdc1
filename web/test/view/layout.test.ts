// The layout that follows from a tree with no hints about space.

import assert from "node:assert/strict";
import { test } from "node:test";
import { apply, surface } from "../support/browser.ts";
import { button, column, field, text, useView } from "../support/view.ts";

const the = useView();
const row = (id: string, children: string[], more = {}) => ({ id, component: "Row", children, ...more });

/** Draws the components in a view of this width, and returns a look-up of their boxes. */
async function layOut(width: number, components: object[]): Promise<(id: string) => DOMRect> {
  await apply(the.page, surface(components));
  const boxes = await the.page.evaluate((width) => {
    view.style.width = `${width}px`;
    return Object.fromEntries(
      view.find().map(({ componentId, element }) => [componentId, element.getBoundingClientRect().toJSON()]),
    );
  }, width);
  return (id) => boxes[id];
}

test("in a tight row the long text wraps, and the short one and the button do not", async () => {
  const long = text("long", "Many words that cannot possibly fit on one line of a phone");
  const box = await layOut(320, [row("root", ["short", "long", "Go"]), text("short", "In all"), long, ...button("Go")]);
  assert.ok(box("short").right < box("long").left && box("long").right < box("Go").left);
  assert.ok(box("short").height < 30 && box("long").height > 40);
});

for (const [width, beside] of [
  [640, true],
  [320, false],
] as const) {
  test(`two fields are ${beside ? "side by side" : "stacked"} at ${width} pixels`, async () => {
    const box = await layOut(width, [row("root", ["a", "b"]), field("a"), field("b")]);
    assert.equal(box("a").top === box("b").top, beside);
    assert.equal(box("a").width, box("b").width);
    assert.equal(box("b").right, box("root").right);
  });
}

test("weights share a row, and spaceBetween reaches its end", async () => {
  const rows = [row("cells", ["a", "b"]), row("ends", ["c", "d"], { justify: "spaceBetween" })];
  const texts = [text("a", "A", { weight: 3 }), text("b", "Longer", { weight: 1 }), text("c", "C"), text("d", "D")];
  const box = await layOut(412, [column("root", ["cells", "ends"]), ...rows, ...texts]);
  assert.deepEqual([box("a").width, box("b").width, box("d").right], [300, 100, box("root").right]);
});

test("a caption sits close under its text, and a heading stands clear", async () => {
  const texts = [
    text("a", "Tea"),
    text("b", "Green", { variant: "caption" }),
    text("c", "Cake"),
    text("d", "## Total"),
  ];
  const box = await layOut(400, [column("root", ["a", "b", "c", "d"]), ...texts]);
  const gap = (above: string, below: string) => Math.round(box(below).top - box(above).bottom);
  assert.deepEqual([gap("a", "b"), gap("b", "c"), gap("c", "d")], [2, 8, 20]);
});

test("an image has its size before it loads", async () => {
  const box = await layOut(320, [{ id: "root", component: "Image", url: "/later.png" }]);
  assert.deepEqual([box("root").width, box("root").height], [320, 180]);
});
