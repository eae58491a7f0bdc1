// Other people's renderers draw the server's stream in Chromium, and their clicks come back.

import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import type { Page } from "playwright-core";
import { html, launch, serve as serveFiles } from "../support/browser.ts";
import { folder, serve, type Weft } from "../support/weft.ts";
import { booking } from "./round.ts";

const web = fileURLToPath(new URL("../..", import.meta.url));
const [example, site] = [join(web, "../examples/copilotkit"), folder()];
const common = { bundle: true, format: "esm", nodePaths: [join(web, "node_modules")] } satisfies Parameters<
  typeof build
>[0];
const core = join(web, "node_modules/@a2ui/lit/node_modules/@a2ui/web_core/src/v0_9/index.js");
await build({ ...common, jsx: "automatic", entryPoints: [join(example, "main.jsx")], outfile: join(site, "main.js") });
await build({
  ...common,
  entryPoints: [join(web, "test/transports/lit-page.js")],
  outfile: join(site, "lit.js"),
  plugins: [
    { name: "one-core", setup: (it) => it.onResolve({ filter: /^@a2ui\/web_core\/v0_9$/ }, () => ({ path: core })) },
  ],
});
cpSync(join(example, "index.html"), join(site, "index.html"));

const browser = await launch();
const files = await serveFiles(site, {
  "/lit": html('<!doctype html><link rel="icon" href="data:,"><script type="module" src="/lit.js"></script>'),
  "/main.jsx": (_, response) => response.writeHead(302, { location: "/main.js" }).end(),
});
after(() => browser.close().then(files.close));
const { weft, script, told } = await booking(["--allow-origin", files.url]);

async function open(path: string, server: Weft, app?: string) {
  const [{ id, token }, page] = await Promise.all([server.create(app), browser.newPage()]);
  const complaints: string[] = [];
  page.on("pageerror", (error) => complaints.push(error.message));
  page.on("console", (message) => message.text().includes("[A2UI]") && complaints.push(message.text()));
  await page.goto(`${files.url}${path}#${new URLSearchParams({ weft: server.url, id, token })}`);
  async function close(name: string) {
    if (process.env.WEFT_SCREENSHOTS)
      await page.screenshot({ path: `${process.env.WEFT_SCREENSHOTS}/${name}.png`, fullPage: true });
    assert.deepEqual(complaints, []);
    await page.close();
  }
  return { page, close };
}

async function ask(page: Page, text: string) {
  await page.getByLabel("Message").fill(text);
  await page.getByRole("button", { name: "Ask" }).click();
}

async function book(page: Page, name = page.getByRole("textbox").first()) {
  await page.getByText("Not booked").waitFor();
  await name.fill("Ada");
  await page.getByRole("button", { name: "Book" }).click();
  await page.getByText("Booked", { exact: true }).waitFor();
  assert.match(told(), /book.*Ada/);
  assert.equal(await name.inputValue(), "Ada");
}

test("the CopilotKit example makes a full round over AG-UI", async () => {
  script();
  const { page, close } = await open("/", weft);
  await ask(page, "A table");
  await book(page);
  await close("copilotkit");
});

test("the CopilotKit example draws extended components as basic ones, and confirms a tool", async () => {
  const { page, close } = await open("/", await serve(["--allow-origin", files.url]), "dinner");
  await ask(page, "Move the dinner");
  await page.getByText("Taxi $18").waitFor();
  await page.getByRole("button", { name: "Move dinner" }).click();
  await page.getByRole("button", { name: "Confirm" }).click();
  await page.getByText("Dinner is now on").waitFor();
  await close("copilotkit-dinner");
});

test("the playground makes a full round with another agent", async () => {
  script();
  const local = await serve(["--agent", weft.url], folder(), { WEFT_AGENT_TOKEN: weft.token });
  const page = await browser.newPage();
  await page.goto(local.printed);
  await page.getByLabel("Message").fill("A table");
  await page.getByLabel("Message").press("Enter");
  await book(page, page.getByLabel("Name"));
  await page.close();
});

test("the official Lit renderer makes a full round over A2A", async () => {
  script();
  const { page, close } = await open("/lit", weft);
  await book(page);
  await close("lit");
});
