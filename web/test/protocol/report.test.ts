// The report of `weft eval`, opened from disk as its reader opens it.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { launch } from "../support/browser.ts";

const root = fileURLToPath(new URL("../../..", import.meta.url));
const skip = !existsSync(`${root}/crates/server/assets/weft.js`) && "the browser's files are not built";

test("the report draws each reply's screen and fetches nothing", { skip }, async (context) => {
  const folder = mkdtempSync(`${tmpdir()}/weft-report-`);
  context.after(() => rmSync(folder, { recursive: true }));
  const reply = 'root = Column([Text("</script><b>Tide</b>"), Table([{port: "Oban", metres: 3.9}])])';
  mkdirSync(`${folder}/express`);
  writeFileSync(`${folder}/express/tides.txt`, `<a2ui>\n${reply}\n</a2ui>`);
  const args = ["eval", "--replies", folder, "--catalog", "extended", "--report", `${folder}/report.html`];
  execFileSync(`${root}/target/debug/weft`, args);

  const browser = await launch();
  context.after(() => browser.close());
  const page = await browser.newPage();
  const requested: string[] = [];
  page.on("request", (request) => requested.push(request.url()));
  const address = pathToFileURL(`${folder}/report.html`).href;
  await page.goto(address);
  await page.locator("weft-view").getByRole("cell", { name: "Oban" }).waitFor();
  assert.equal(await page.locator("b").count(), 0);
  assert.deepEqual(
    requested.filter((url) => !url.startsWith("data:")),
    [address],
  );
});
