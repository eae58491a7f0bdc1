// What the user is doing survives any update.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator } from "playwright-core";
import { apply, BASIC, surface } from "../support/browser.ts";
import { seeded } from "../support/random.ts";
import {
  at,
  button,
  column,
  data,
  events,
  field,
  needsShared,
  set,
  sharedCase,
  text,
  update,
  useView,
} from "../support/view.ts";

const the = useView();

const caret = (input: Locator) =>
  input.evaluate((element: HTMLInputElement) => ({
    focused: element.matches(":focus"),
    value: element.value,
    selection: [element.selectionStart, element.selectionEnd],
  }));

async function composeThrough(input: Locator, updates: unknown[]): Promise<void> {
  const ime = await the.page.context().newCDPSession(the.page);
  await input.pressSequentially("ab");
  await input.press("ArrowLeft");
  await ime.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
  for (const messages of updates) await apply(the.page, messages);
  assert.deepEqual(await caret(input), { focused: true, value: "aにほb", selection: [3, 3] });
  // Only a composition that is still open is replaced by what the user confirms.
  await ime.send("Input.insertText", { text: "日本" });
  assert.deepEqual(await caret(input), { focused: true, value: "a日本b", selection: [3, 3] });
}

test("shared case: typing during an update", needsShared, async () => {
  const [first, ...rest] = sharedCase("typing-during-update.jsonl");
  await apply(the.page, first);
  await composeThrough(the.page.getByLabel("Message"), rest);
  assert.equal(await the.page.locator(".column > :first-child").textContent(), "Place in queue: 2");
  assert.equal(await data(the.page, "/draft"), "a日本b");
});

test("shared case: a second turn edits the screen that the user is typing in", needsShared, async () => {
  const turns = sharedCase("express-edit-second-turn.txt")
    .join("\n")
    .split(/(?<=<\/a2ui>)/);
  await the.page.evaluate(`import("/compiler.js").then(async ({ Compiler, load }) => {
    await load();
    const compiler = new Compiler();
    globalThis.reply = async (turn) => {
      const draw = (events) => view.apply(events.flatMap((event) => event.message ?? []));
      for (const chunk of turn.match(/.{1,5}/gs)) await draw(compiler.push(chunk));
      await draw(compiler.finish());
      await view.settle();
    };
  })`);
  await the.page.evaluate(`reply(${JSON.stringify(turns[0])})`);
  const note = the.page.getByLabel("Note for the baker");
  await note.pressSequentially("Sliced");
  await the.page.evaluate(`reply(${JSON.stringify(turns[1])})`);
  assert.deepEqual(await the.page.locator(".text").allTextContents(), ["Status: ready"]);
  assert.deepEqual(await caret(note), { focused: true, value: "Sliced", selection: [6, 6] });
});

const changes = {
  "siblings come and go": [update(column("root", ["b", "note", "a"])), update(column("root", ["note"]))],
  "the field moves to the front": [update(column("root", ["note", "b", "a"]))],
  "the field is sent again": [update(field("note", { placeholder: "Anything else?" }))],
  "the agent writes to its data": [set("/note", "overwritten")],
  "the field gets a new parent": [
    update(column("root", ["a", "card"]), { id: "card", component: "Card", child: "note" }),
  ],
  "the root is wrapped": [update({ id: "root", component: "Card", child: "all" }, column("all", ["a", "note"]))],
};
for (const [name, updates] of Object.entries(changes)) {
  test(`an IME composition survives when ${name}`, async () => {
    await apply(the.page, surface([column("root", ["a", "b", "note"]), text("a", "A"), text("b", "B"), field("note")]));
    await apply(the.page, { version: "1.0", createSurface: { surfaceId: "other", catalogId: BASIC } });
    await composeThrough(the.page.getByLabel("note"), updates);
    assert.equal(await data(the.page, "/note"), "a日本b");
  });
}

test("without `moveBefore`, as in Safari, focus and caret survive too", async () => {
  const page = await the.site.open();
  await page.evaluate("delete Element.prototype.moveBefore");
  const parts = [column("root", ["a", "b", "note"]), text("a", "A"), text("b", "B"), field("note")];
  await apply(page, surface(parts, { note: "overwritten" }));
  await page.getByLabel("note").press("End");
  await page.keyboard.press("Shift+ArrowLeft");
  for (const [name, updates] of Object.entries(changes)) {
    await apply(page, updates);
    assert.deepEqual(
      await caret(page.getByLabel("note")),
      { focused: true, value: "overwritten", selection: [10, 11] },
      name,
    );
  }
  await page.close();
});

test("the caret stays with its text when the agent changes the value", async () => {
  await apply(the.page, surface([field("root")], { root: "two three" }));
  const input = the.page.getByLabel("root");
  await input.press("End");
  await input.press("ArrowLeft");
  await apply(the.page, set("/root", "one two three"));
  assert.deepEqual(await caret(input), { focused: true, value: "one two three", selection: [12, 12] });
});

test("a selection survives text that grows", async () => {
  await apply(the.page, surface([text("root", at("/story"))], { story: "Once **upon** a time" }));
  await the.page.getByText("upon").dblclick();
  await apply(the.page, set("/story", "Once **upon** a time there"));
  await apply(the.page, set("/story", "Once **upon** a time there was\n\n- a list"));
  assert.equal(await the.page.evaluate(() => getSelection()?.toString()), "upon");
});

test("the chosen tab and a scroll position survive", async () => {
  const tabs = (title: string) => ({
    id: "root",
    component: "Tabs",
    tabs: [
      { title, child: "a" },
      { title: "Two", child: "reel" },
    ],
  });
  const reel = {
    id: "reel",
    component: "List",
    direction: "horizontal",
    children: { componentId: "item", path: "/items" },
  };
  const items = Array.from({ length: 40 }, (_, index) => ({ name: `Item ${index}` }));
  await apply(the.page, surface([tabs("One"), text("a", "A"), reel, text("item", at("name"))], { items }));
  await the.page.getByRole("tab", { name: "Two" }).click();
  await the.page.getByText("Item 30").scrollIntoViewIfNeeded();
  const scrolled = () => the.page.locator(".reel").evaluate((element) => element.scrollLeft);
  const before = await scrolled();
  await apply(the.page, [update(tabs("First")), set("/items/40", { name: "Last" })]);
  assert.ok(before > 0);
  assert.equal(await scrolled(), before);
  assert.equal(await the.page.getByRole("tab", { selected: true }).textContent(), "Two");
});

test("random edits to a long list give the right order and keep the focus", async () => {
  const ids = Array.from({ length: 200 }, (_, index) => `t${index}`);
  await apply(the.page, surface([column("root", ["note"]), field("note"), ...ids.map((id) => text(id, id))]));
  await the.page.getByLabel("note").focus();
  const random = seeded(7);
  for (let round = 0; round < 25; round++) {
    const [share, shuffle] = [random(), round % 3 === 0 ? 200 : 3];
    const ranked = ids.filter(() => random() < share).map((id, index) => ({ id, rank: index + random() * shuffle }));
    const children = ranked.sort((a, b) => a.rank - b.rank).map(({ id }) => id);
    children.splice(Math.floor(random() * Math.min(children.length, 60)), 0, "note");
    await apply(the.page, update(column("root", children)));
    const drawn = await the.page.evaluate(() => ({
      order: [...(view.shadowRoot?.querySelectorAll(".text, .field") ?? [])].map((element) => element.textContent),
      focus: view.shadowRoot?.activeElement?.localName,
    }));
    assert.deepEqual(drawn, { order: children, focus: "input" }, `round ${round}`);
  }
});

test("a skeleton holds a part's place until it arrives or the stream ends", async () => {
  await apply(the.page, surface([column("root", ["a", "b", "c"]), text("a", "First")]));
  const first = await the.page.getByText("First").boundingBox();
  assert.equal(await the.page.locator(".skeleton").count(), 2);
  await apply(the.page, update(text("b", "Second")));
  assert.equal(await the.page.locator(".skeleton").count(), 1);
  await the.page.evaluate(() => view.settle());
  assert.equal(await the.page.locator(".skeleton").count(), 0);
  assert.deepEqual(await the.page.getByText("First").boundingBox(), first);
});

test("Enter submits, but not the Enter that confirms an IME candidate", async () => {
  const form = [column("root", ["note", "cancel", "send"]), field("note"), ...button("cancel")];
  await apply(the.page, surface([...form, ...button("send", { variant: "primary" })]));
  const ime = await the.page.context().newCDPSession(the.page);
  await the.page.getByLabel("note").focus();
  await ime.send("Input.imeSetComposition", { text: "に", selectionStart: 1, selectionEnd: 1 });
  await ime.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 13 });
  await ime.send("Input.insertText", { text: "荷" });
  await ime.send("Input.dispatchKeyEvent", { type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229 });
  assert.deepEqual(await events(the.page, "weft-action"), []);
  await the.page.keyboard.press("Enter");
  assert.deepEqual(
    (await events(the.page, "weft-action")).map(({ name }) => name),
    ["send"],
  );
});

test("Enter presses nothing when the button is in doubt", async () => {
  await apply(
    the.page,
    surface([column("root", ["note", "erase", "keep"]), field("note"), ...button("erase"), ...button("keep")]),
  );
  await the.page.getByLabel("note").press("Enter");
  assert.deepEqual(await events(the.page, "weft-action"), []);
});
