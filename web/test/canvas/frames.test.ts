import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import type { Frame, Page } from "playwright-core";
import { launch, surface } from "../support/browser.ts";
import { canvas } from "../support/canvas.ts";
import { type Loose, listen, serve, until } from "../support/weft.ts";

const [weft, browser] = await Promise.all([serve(["--allow-apps"]), launch()]);
after(() => browser.close());

const catalogId = (component: string) =>
  `https://a2ui.org/specification/v1_0/catalogs/${component === "McpApp" ? "mcp" : "iframe"}/catalog.json`;

/** Shows one frame beside a text that is bound to `/count`, and a field for a secret. */
async function show(component: string, props: object) {
  const screen = canvas(weft);
  const components = [
    { id: "root", component: "Column", children: ["app", "count", "pin"] },
    { id: "app", component, "@catalogId": catalogId(component), ...props },
    { id: "count", component: "Text", text: { "@path": "/count" } },
    { id: "pin", component: "TextField", label: "Pin", variant: "obscured", value: { "@path": "/form/pin" } },
  ];
  await screen.draw(surface(components, { count: 1, form: { city: "Oslo" }, hidden: "unshared" }));
  return { screen, page: await screen.open(browser) };
}

/** The frame whose script has set `inside`. */
async function inner(page: Page): Promise<Frame> {
  return until(async () => {
    for (const frame of page.frames()) if (await frame.evaluate("globalThis.inside").catch(() => false)) return frame;
  });
}

const APP = `import { App } from "@modelcontextprotocol/ext-apps";
  import { z } from "zod";
  globalThis.app = new App({ name: "counter", version: "1" });
  globalThis.heard = {};
  app.ontoolinput = (input) => (heard.input = input.arguments);
  app.fallbackNotificationHandler = async ({ params }) => (heard[params.key] = params.value);
  globalThis.call = (call, args) => app.request({ method: "ui/requests/function-call", params: { call, args } }, z.any());
  app.connect().then(() => (globalThis.inside = true));`;

test("an ext-apps App runs inside a surface, within its allow-lists", async () => {
  const resolveDir = fileURLToPath(new URL(".", import.meta.url));
  const script = buildSync({ stdin: { contents: APP, resolveDir }, bundle: true, minify: true, write: false })
    .outputFiles[0]?.text;
  const { screen, page } = await show("McpApp", {
    htmlContent: `url_encoded:${encodeURIComponent(`<body style="margin:0"><div style="height:420px"></div><script>${script}</script>`)}`,
    allowedTools: ["save"],
    allowedFunctions: { formatNumber: { type: "object", properties: { value: { type: "number", maximum: 9999 } } } },
    data: { paths: { count: "/count", toolInput: "/form" } },
  });
  const app = await inner(page);
  const outcome = (code: string) => app.evaluate<Loose>(`${code}.catch((error) => error.message)`);
  await page.getByLabel("Pin").fill("4711");
  await screen.draw("$count=2");
  await app.waitForFunction("heard.count === 2", undefined, { polling: 20 });
  assert.deepEqual(await app.evaluate("heard.input"), { city: "Oslo" });
  await until(async () => (await page.locator("iframe").boundingBox())?.height === 420);

  assert.match(await outcome("app.callServerTool({ name: 'wipe' })"), /not in this frame's allowedTools/);
  assert.match(await outcome("app.callServerTool({ name: 'save', arguments: { a: 'x'.repeat(7e4) } })"), /over 65536/);
  assert.match(
    await outcome("app.callServerTool({ name: 'save', arguments: { a: [[[[[[[[[[1]]]]]]]]]] } })"),
    /levels deep/,
  );
  assert.match(
    await outcome("app.callServerTool({ name: 'save', arguments: { a: { prototype: 1 } } })"),
    /may not send/,
  );
  await outcome("app.callServerTool({ name: 'save', arguments: { n: 3 } })");
  const { action } = await screen.call("wait");
  assert.deepEqual([action.name, action.sourceComponentId, action.context], ["save", "app", { n: 3 }]);

  assert.deepEqual(await outcome("call('formatNumber', { value: 1234 })"), { status: "success", result: "1,234" });
  assert.match(await outcome("call('formatNumber', { value: 12345 })"), /9999/);
  assert.match(await outcome("call('formatDate', {})"), /not in this frame's allowedFunctions/);
  for (const params of [
    { key: "hidden", value: "changed" },
    { key: "count", value: 77 },
  ]) {
    await outcome(`app.notification(${JSON.stringify({ method: "ui/notifications/data-model-change", params })})`);
  }
  await page.getByText("77").waitFor();
  assert.equal((await screen.call("screen")).messages[0].createSurface.dataModel.hidden, "unshared");
  await page.close();
});

const GREETING = `<script>
  onmessage = ({ data, ports }) => {
    Object.assign(globalThis, { init: data.value, port: ports[0], heard: [], inside: true });
    port.onmessage = ({ data }) => heard.push(data);
  };
  parent.postMessage({ type: "a2ui_app_frame_ready" }, "*");
</script>`;
const RULES = {
  config: { mode: "demo" },
  data: { paths: { count: "/count", form: "/form" } },
  allowedEvents: { done: { type: "object", required: ["n"] } },
  mutableData: { count: { type: "number" } },
};

async function checkRules({ screen, page }: Awaited<ReturnType<typeof show>>) {
  const app = await inner(page);
  const { config, initialData } = await app.evaluate<Loose>("init");
  assert.deepEqual([config, initialData], [RULES.config, { count: 1, form: { city: "Oslo" } }]);
  const sent = [
    { type: "a2ui_data_model_change", key: "count", value: 5 },
    { type: "a2ui_data_model_change", key: "count", value: "six" },
    { type: "a2ui_data_model_change", key: "form", subpath: "/city", value: "Rome" },
    { type: "a2ui_action", action: "other", data: { n: 1 } },
    { type: "a2ui_action", action: "done", data: {} },
    { type: "a2ui_action", action: "done", data: { n: 2 } },
  ];
  await app.evaluate(`for (const it of ${JSON.stringify(sent)}) port.postMessage(it)`);
  assert.deepEqual((await screen.call("wait")).action.context, { n: 2 });
  const { count, form } = (await screen.call("screen")).messages[0].createSurface.dataModel;
  assert.deepEqual([count, form], [5, { city: "Oslo" }]);
  return app;
}

test("inline HTML keeps to its allow-lists, and has no page, storage or network", async () => {
  const outside = await listen((_, response) => response.end());
  const shown = await show("WebAppFrameSrcdoc", { htmlContent: GREETING, ...RULES });
  const app = await checkRules(shown);
  const url = JSON.stringify(outside.url);
  for (const code of [
    "top.document",
    "parent.document",
    "localStorage",
    "document.cookie",
    `top.location = ${url}`,
    `fetch(${url})`,
    `open(${url}).name`,
  ]) {
    await assert.rejects(app.evaluate(code), code);
  }
  await app.evaluate(`new Promise((onerror) => Object.assign(new Image(), { onerror, src: ${url} })).then(() => {})`);
  await app.evaluate(
    `document.body.innerHTML = '<iframe src=${url}></iframe><form action=${url}></form>'; document.forms[0].submit()`,
  );
  // The navigation may end the frame before it can answer.
  await app.evaluate(`location = ${url}`).catch(() => {});
  await until(() => app.url() !== "about:srcdoc");
  assert.deepEqual(outside.requests, []);
  await shown.page.close();
});

test("a frame contacts a host only after a click, and only the hosts that it named", async () => {
  const [named, other] = await Promise.all([
    listen((_, it) => it.setHeader("content-type", "text/html").end(GREETING)),
    listen((_, it) => it.end()),
  ]);
  const web = await show("WebAppFrameUrl", { url: named.url, ...RULES });
  const load = web.page.getByRole("button", { name: `Load ${new URL(named.url).host}` });
  await load.waitFor();
  assert.equal(named.requests.length, 0);
  await load.click();
  await checkRules(web);

  const csp = { connectDomains: [named.url, "*", `${named.url} ${other.url}`] };
  const { page } = await show("McpApp", { htmlContent: "<script>inside = true</script>", csp });
  await page.getByRole("button", { name: /which contacts/ }).click();
  const app = await inner(page);
  const reach = (url: string) => app.evaluate(`fetch("${url}", { mode: "no-cors" }).then(() => true, () => false)`);
  assert.deepEqual([await reach(named.url), await reach(other.url), other.requests], [true, false, []]);
});
