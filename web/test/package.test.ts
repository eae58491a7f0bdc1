// Packs the package, installs it in a copy of examples/web and uses each page there.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser } from "playwright-core";
import { launch, serve, site } from "./support/browser.ts";

const web = join(site, "../..");
const app = mkdtempSync(join(tmpdir(), "weft-examples-"));
const run = (command: string, cwd = app) => execSync(command, { cwd, encoding: "utf8" }).trim();
let browser: Browser;
let server: Awaited<ReturnType<typeof serve>>;
let built: typeof server;

before(async () => {
  const filter = (path: string) => !["node_modules", "dist"].includes(basename(path));
  cpSync(join(web, "../examples/web"), app, { recursive: true, filter });
  const tarball = run(`npm pack --silent --pack-destination "${app}"`, web);
  run(`npm install --prefer-offline --no-audit --no-fund ./${tarball}`);
  run("npm run build");
  [browser, server, built] = await Promise.all([launch(), serve(app), serve(join(app, "dist"))]);
});

after(async () => {
  await browser?.close();
  server?.close();
  built?.close();
  rmSync(app, { recursive: true });
});

async function order(url: string): Promise<void> {
  const page = await browser.newPage();
  const errors: string[] = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  await page.goto(url);
  await page.getByText("Total: €12").waitFor();
  await page.getByRole("button", { name: "More" }).click();
  await page.getByText("Bags: 2").waitFor();
  await page.getByText("Total: €24").waitFor();
  await page.getByRole("button", { name: "Order" }).click();
  await page.getByText("Ordered: 2").waitFor();
  assert.equal(await page.locator(".stepper").evaluate((element) => getComputedStyle(element).display), "flex");
  assert.deepEqual(errors, []);
  await page.close();
}

test("plain HTML, with no build", () => order(`${server.url}/html/`));
for (const name of ["react", "angular", "lit"]) test(`${name}, built by Vite`, () => order(`${built.url}/${name}/`));

test("Vite's development server", async () => {
  const vite = await import(pathToFileURL(join(app, "node_modules/vite/dist/node/index.js")).href);
  const options = { root: app, logLevel: "error", server: { host: "127.0.0.1" } };
  const dev = await vite.createServer({ ...options, optimizeDeps: { entries: "react/index.html" } });
  await dev.listen();
  await order(`${dev.resolvedUrls.local[0]}react/`).finally(() => dev.close());
});

test("a server can import the package and render its React component", () => {
  const script = `import { WeftView } from "weft-ui/react"; import { createElement } from "react";
    import { renderToString } from "react-dom/server";
    console.log(renderToString(createElement(WeftView, { theme: "dark", messages: [] })));`;
  const html = execSync("node --input-type=module", { cwd: app, input: script, encoding: "utf8" });
  assert.equal(html.trim(), '<weft-view theme="dark"></weft-view>');
});
