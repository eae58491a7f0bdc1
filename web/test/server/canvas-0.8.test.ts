// A canvas's 0.8 surface depends on earlier pushes, which another process may have read.

import assert from "node:assert/strict";
import { test } from "node:test";
import { serve, stop, type Weft } from "../support/weft.ts";

const surfaceId = "main";
const update = (...components: object[]) => ({ surfaceUpdate: { surfaceId, components } });
const text = (id: string, text: object) => ({ id, component: { Text: { text } } });
const title = (literalString: string) => update(text("top", { literalString }));
const begin = { beginRendering: { surfaceId, root: "top" } };

async function push(weft: Weft, ...messages: object[]): Promise<string> {
  await weft.api("POST", "/api/canvases/main/push", messages);
  return (await weft.api("POST", "/api/canvases/main/snapshot", { as: "text" })).body.text;
}

test("a restart forgets neither the root's name nor which data is a list", async () => {
  const children = { template: { componentId: "row", dataBinding: "/rows" } };
  const rows = (valueString: string) => ({
    dataModelUpdate: { surfaceId, path: "/rows", contents: [{ key: "a", valueMap: [{ key: "name", valueString }] }] },
  });
  const first = await serve();
  await push(first, update({ id: "top", component: { List: { children } } }, text("row", { path: "name" })));
  assert.match(await push(first, rows("Tea"), begin), /Tea/);
  await stop(first.child);
  const second = await serve([], first.cwd);
  assert.match(await push(second, rows("Coffee")), /Coffee/);
  assert.match(await push(second, title("Closed")), /Closed/);
});

test("two nodes take turns, through a reset", async () => {
  const one = await serve();
  const other = await serve([], one.cwd);
  await push(one, title("One"));
  assert.match(await push(other, begin), /One/);
  assert.match(await push(one, title("Two")), /Two/);
  await other.api("POST", "/api/canvases/main/reset", {});
  assert.match(await push(one, title("Three"), begin), /Three/);
});
