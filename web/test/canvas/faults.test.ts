import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { start } from "../support/browser.ts";
import { canvas } from "../support/canvas.ts";
import { type Loose, listen, serve, stop } from "../support/weft.ts";

const weft = await serve();
after(() => stop(weft.child, "SIGTERM"));
const named = (faults: Loose[]) => faults.map((fault) => `${fault.kind} ${fault.componentId}`).sort();

test("the gallery has no layout fault, wide and light or narrow and dark", async () => {
  const gallery = new URL("../../playground/gallery/", import.meta.url);
  const found: Loose[] = [];
  const files = readdirSync(gallery).filter((name) => name.endsWith(".txt"));
  assert.ok(files.length >= 10);
  for (const name of files) {
    const screen = canvas(weft);
    await screen.draw(readFileSync(new URL(name, gallery), "utf8"));
    for (const framing of [{}, { width: 390, theme: "dark" }]) {
      const { faults } = await screen.call("snapshot", framing);
      found.push(...faults.map((fault: Loose) => ({ name, ...framing, ...fault })));
    }
  }
  assert.deepEqual(found, []);
});

test("faults that a model can make are named by component, and a snapshot contacts no host", async () => {
  const [screen, outside] = [canvas(weft), await listen((_, response) => response.end())];
  const deep = Array.from({ length: 9 }, (_, depth) => `${" ".repeat(depth)}Card`).join("\n");
  await screen.draw(`<ui>
#field TextField "" $a
#photo Image "${outside.url}/a.png"
#fine TextField "Fine" $b
${deep}
         #word "Internationalise"
</ui>`);
  const faults = named((await screen.call("snapshot", { width: 240 })).faults);
  assert.deepEqual(
    faults.filter((it) => it.startsWith("missing")),
    ["missing-label field", "missing-label photo"],
  );
  assert.ok(
    faults.some((it) => /^(clipped-text|overflow) word$/.test(it)),
    faults.join(),
  );
  assert.deepEqual(outside.requests, []);
});

test("faults that are planted in the styles are each found, and nothing else is", async (context) => {
  const site = await start();
  context.after(() => site.close());
  const screen = canvas(weft);
  const ids = ["under", "over", "cut", "wide", "pale", "fine"];
  await screen.draw(`<ui>\nCard\n${ids.map((id) => ` #${id} "The text of ${id}"`).join("\n")}\n</ui>`);
  const scene = { messages: (await screen.call("screen")).messages, catalogs: [], framing: { theme: "light" } };
  const planted = {
    over: "position: relative; top: -24px",
    cut: "width: 40px; overflow: hidden; white-space: nowrap",
    wide: "width: 3000px; max-width: none",
    pale: "color: #ccc",
  };
  const page = await site.open("/snapshot.html");
  const [before, faults] = await page.evaluate<Loose[]>(`import("/snapshot.js").then(async ({ draw, inspect }) => {
    await draw(${JSON.stringify(scene)});
    const before = inspect();
    for (const [componentId, css] of Object.entries(${JSON.stringify(planted)})) {
      document.querySelector("weft-view").find({ componentId })[0].element.style.cssText = css;
    }
    return [before, inspect()];
  })`);
  assert.deepEqual(before, []);
  assert.deepEqual(named(faults), ["clipped-text cut", "low-contrast pale", "overflow wide", "overlap over"]);
});
