// A warm snapshot beside launching Playwright for the same picture. Needs the binary (release, or else debug) and
// `npm run build` in web/. Times are medians; Weft's include the HTTP request and the search for layout faults.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { tsImport } from "../web/node_modules/tsx/dist/esm/api/index.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const { launch } = await tsImport("../web/test/support/browser.ts", import.meta.url);
const ROUNDS = 5;

const binary = ["release", "debug"].map((profile) => `${root}target/${profile}/weft`).find(existsSync);
const data = mkdtempSync(`${tmpdir()}/weft-bench-`);
const server = spawn(binary, ["serve", "--port", "0", "--data-dir", data], {
  cwd: data,
  env: { PATH: process.env.PATH },
});
const { origin, hash } = new URL((await once(createInterface(server.stdout), "line"))[0]);

async function call(operation, body) {
  const headers = { authorization: `Bearer ${hash.replace("#token=", "")}` };
  const answer = await (
    await fetch(`${origin}/api/canvases/main/${operation}`, { method: "POST", headers, body })
  ).json();
  if (answer.error) throw new Error(answer.error.message);
  return answer;
}

async function withPlaywright(messages) {
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 720, height: 900 } });
  await page.goto(`${origin}/snapshot.html`);
  const scene = JSON.stringify({ messages, catalogs: [], framing: { theme: "light" } });
  await page.evaluate(`import("/snapshot.js").then(({ draw }) => draw(${scene}))`);
  await page.screenshot({ fullPage: true });
  // The picture is there by now, so closing is not timed.
  return () => browser.close();
}

async function time(work) {
  const start = performance.now();
  const tidy = await work();
  const taken = performance.now() - start;
  if (typeof tidy === "function") await tidy();
  return taken;
}

const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];
try {
  console.log(`first snapshot, which starts Chromium: ${(await time(() => call("snapshot"))).toFixed(0)} ms`);
  const rows = {};
  for (const name of ["booking", "sales"]) {
    await call("reset");
    await call("push", readFileSync(`${root}web/playground/gallery/${name}.txt`));
    const [{ messages }, ours, theirs] = [await call("screen"), [], []];
    await call("snapshot");
    for (let round = 0; round < ROUNDS; round++) {
      ours.push(await time(() => call("snapshot")));
      theirs.push(await time(() => withPlaywright(messages)));
    }
    const [weft, playwright] = [median(ours), median(theirs)];
    rows[name] = {
      "Weft ms": Math.round(weft),
      "Playwright ms": Math.round(playwright),
      ratio: +(playwright / weft).toFixed(1),
    };
  }
  console.table(rows);
} finally {
  server.kill();
  await once(server, "exit");
  rmSync(data, { recursive: true });
}
