// The part of the engine that a page fetches only for an older dialect, another catalog or its own functions.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { apply, BASIC, surface } from "../support/browser.ts";
import { at, button, column, field, set, text, useView } from "../support/view.ts";

const the = useView();

async function open(): Promise<[Page, string[]]> {
  const page = await the.site.open();
  await apply(page, []);
  const fetched: string[] = [];
  page.on("request", (request) => fetched.push(new URL(request.url()).pathname));
  return [page, fetched];
}

test("1.0 with the basic catalog needs none of it, right or wrong", async () => {
  const [page, fetched] = await open();
  const condition = { "@call": "regex", args: { value: at("/code"), pattern: "^a+$" } };
  const parts = [field("code", { "@checks": [{ condition, message: "Only a" }] }), ...button("go")];
  const wrong = [text("typo", "**Kept**", { variant: "captoin" }), { id: "odd", component: "Table" }];
  await apply(page, surface([column("root", ["code", "typo", "go"]), ...parts, ...wrong], { code: "b" }));
  await page.getByRole("button").click();
  await page.getByText("Only a").waitFor();
  await page.getByText("Kept").waitFor();
  await apply(page, '{"oops\n{"version": "1.0", "deleteSurface": {"surfaceId": "main"}}');
  assert.deepEqual(await page.evaluate("view.capabilities()"), {
    "1.0": { supportedCatalogIds: [BASIC, "urn:weft-ui:catalog:extended:1"] },
  });
  assert.deepEqual([await page.evaluate("view.surfaceIds"), fetched], [[], []]);
  await page.close();
});

test("calls keep their order while it is fetched", async () => {
  const [page, fetched] = await open();
  const older = { version: "v0.9", updateDataModel: { surfaceId: "main", path: "/word", value: "older" } };
  const messages = [surface([text("root", at("/word"))]), older, set("/word", "last")];
  await page.evaluate((messages) => Promise.all(messages.map((message) => view.apply(message))), messages);
  assert.deepEqual([await page.locator(".text").innerText(), fetched], ["last", ["/deferred.js"]]);
  await page.close();
});

test("each thing that needs it can be the first", async () => {
  const upper = { "@call": "formatNumber", args: { value: 1 } };
  const call = { functionCallId: "1", callFunction: { ...upper, catalogId: BASIC } };
  const nested = { id: "root", component: { Text: { text: { literalString: "Nested" } } } };
  const old = { catalogId: "old", components: { Text: { properties: { text: { type: "string", format: "ipv4" } } } } };
  const cases = [
    [
      "Nested",
      "",
      [
        { surfaceUpdate: { surfaceId: "s", components: [nested] } },
        { beginRendering: { surfaceId: "s", root: "root" } },
      ],
    ],
    ["New", "", surface([{ id: "root", component: "Badge", text: "New" }], {}, "urn:weft-ui:catalog:extended:1")],
    ["10.0.0.1", `view.catalogs = [${JSON.stringify(old)}]`, surface([text("root", "10.0.0.1")], {}, "old")],
    ["Mine", 'view.functions = { formatNumber: () => "Mine" }', surface([text("root", upper)])],
    ["Asked", "", [{ version: "1.0", callRendererFunction: call }, surface([text("root", "Asked")])]],
  ] as const;
  for (const [shown, setup, messages] of cases) {
    const [page] = await open();
    await page.evaluate(`${setup}; 0`);
    await apply(page, messages);
    assert.equal(await page.locator(".w").innerText(), shown);
    await page.close();
  }
});

test("an engine that could not be fetched is fetched again by the next call", async () => {
  const page = await the.site.browser.newPage();
  await page.route("**/engine_bg.wasm", (route) => route.abort());
  await page.goto(`${the.site.url}/view`);
  await assert.rejects(apply(page, surface([text("root", "Lost")])), /fetch/);
  await page.unrouteAll();
  await apply(page, surface([text("root", "Back")]));
  assert.equal(await page.locator(".text").innerText(), "Back");
  await page.close();
});

test("a screen waits for parts whose first fetch is lost", async () => {
  const [page] = await open();
  for (const part of ["deferred", "extended"])
    await page.route(`**/${part}.js`, (route) => route.abort(), { times: 1 });
  const catalogId = "urn:weft-ui:catalog:extended:1";
  const components = [{ id: "root", component: "Badge", text: "Moored" }];
  await apply(page, { version: "1.0", createSurface: { surfaceId: "s", catalogId, components } });
  assert.equal(await page.locator(".badge").innerText(), "Moored");
  await page.close();
});
