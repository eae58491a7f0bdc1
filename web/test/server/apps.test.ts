// The example apps, two devices and function calls in Chromium, with the page that the binary serves.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import { launch } from "../support/browser.ts";
import { model } from "../support/model.ts";
import { folder, listen, serve, until, type Weft } from "../support/weft.ts";

const browser = await launch();
after(() => browser.close());
const keyless = await serve();

async function open(weft: Weft, storageState?: Awaited<ReturnType<ReturnType<Page["context"]>["storageState"]>>) {
  const page = await browser.newPage({
    storageState,
    viewport: { width: 1100, height: 1000 },
    reducedMotion: "reduce",
  });
  page.setDefaultTimeout(20_000);
  page.on("pageerror", (error) => assert.fail(error));
  page.on("console", (message) => assert.doesNotMatch(message.text(), /Content Security Policy/));
  await page.goto(weft.printed);
  return page;
}

const press = (page: Page, name: string) => page.getByRole("button", { name }).last().click();
const idle = (page: Page) => page.locator(".transcript:not([aria-busy])").waitFor();
const see = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

async function app(title: string): Promise<Page> {
  const page = await open(keyless);
  await press(page, title);
  return page;
}

async function done(page: Page, name: string) {
  await idle(page);
  assert.equal(await page.locator(".transcript > details, .transcript > [role=alert]").count(), 0);
  if (process.env.WEFT_SCREENSHOTS) await page.screenshot({ path: `${process.env.WEFT_SCREENSHOTS}/${name}.png` });
  await page.close();
}

async function type(page: Page, text: string) {
  await page.getByLabel("Message").fill(text);
  await page.getByLabel("Message").press("Enter");
}

test("the sick-day card fills in, follows edits, and does nothing until confirmed", async () => {
  const page = await app("Take a sick day");
  await see(page, "Your shift starts at 14:00");
  await page.getByRole("checkbox", { name: "See a doctor" }).uncheck();
  await page.getByText("Book the 11:20 video call").waitFor({ state: "hidden" });
  await page.getByLabel("Back at work").selectOption("next week");
  await see(page, "You will be back next week");
  assert.equal(await page.getByText("Done", { exact: true }).filter({ visible: true }).count(), 0);
  if (process.env.WEFT_SCREENSHOTS)
    await page.screenshot({ path: `${process.env.WEFT_SCREENSHOTS}/sick-day-open.png` });
  await press(page, "Confirm");
  await see(page, "5 of 6 errands are done");
  assert.equal(await page.getByText("Done", { exact: true }).filter({ visible: true }).count(), 5);
  await done(page, "sick-day");
});

test("a dinner moves only after its confirmation", async () => {
  const page = await app("Move a dinner");
  await see(page, "Taxi $31");
  await page.getByLabel("New evening").selectOption("Saturday");
  await press(page, "Move dinner");
  await see(page, "Waiting to run move_dinner");
  await press(page, "Confirm");
  await see(page, /Dinner is now on Saturday \(18:30, terrace\)/);
  assert.equal(await page.getByRole("button", { name: "Confirm" }).count(), 0);
  await done(page, "dinner");
});

test("stock cards stand between paragraphs", async () => {
  const page = await app("Compare two stocks");
  await see(page, "steadier holding");
  const tops = [];
  for (const text of ["Loomworks (LOOM)", "It rose in most weeks", "Yarnfield (YARN)", "It swung by a tenth"]) {
    tops.push((await page.getByText(text).first().boundingBox())?.y ?? Number.NaN);
  }
  assert.deepEqual(
    tops,
    tops.toSorted((a, b) => a - b),
  );
  await done(page, "stocks");
});

test("a question takes a choice or the user's own answer", async () => {
  const page = await app("Answer a question");
  await press(page, "By the sea");
  await see(page, "Noted: “By the sea”");
  await type(page, "Ask me again");
  await page.getByLabel("Or in your own words").filter({ visible: true }).fill("On a boat");
  await page.locator("weft-view").getByRole("button", { name: "Send" }).click();
  await see(page, "Noted: “On a boat”");
  await done(page, "question");
});

test("a second device shows the same screen, and what is typed on the first", async () => {
  const mock = await model("openai", { text: '<a2ui>root = TextField("Guest", $/guest)</a2ui>' });
  const weft = await serve(mock.args);
  const page = await open(weft);
  await type(page, "A form");
  await page.getByLabel("Guest").fill("Ada");
  const second = await open(weft, await page.context().storageState());
  const shows = (on: Page, value: string) => until(async () => (await on.getByLabel("Guest").inputValue()) === value);
  await shows(second, "Ada");
  await second.getByLabel("Guest").fill("Grace");
  await shows(page, "Grace");
  await Promise.all([page.close(), second.close()]);
});

test("a binding calls the agent's function, and the model calls the renderer's", async () => {
  const declare = (name: string, allowedCallers: string) => ({
    type: "object",
    returnType: "string",
    allowedCallers,
    properties: { "@call": { const: name }, args: { type: "object", properties: { of: { type: "string" } } } },
  });
  const catalog = {
    catalogId: "urn:test",
    protocolVersion: "1.0",
    functions: { price: declare("price", "rendererOrAgent"), zone: declare("zone", "agentOnly") },
  };
  const prices = await listen(({ of }, response) => response.end(JSON.stringify(`${of} costs 3`)));
  const settings = `catalogs = ["basic", "catalog.json"]\n[functions.price]\nurl = "${prices.url}"`;
  const mock = await model();
  const weft = await serve(mock.args, folder({ "weft.toml": settings, "catalog.json": JSON.stringify(catalog) }));
  const page = await open(weft);
  mock.replies.push({ text: '<a2ui>\nroot = Text(price("Tea"))\n</a2ui>' }, { text: '<a2ui>\nzone("home")\n</a2ui>' });
  await type(page, "The price");
  await see(page, "Tea costs 3");
  await page.evaluate(`document.querySelector("weft-view").functions = { zone: ({ of }) => of + " is UTC" }`);
  const answered = page.waitForResponse((it) => it.request().postData()?.includes("rendererFunctionResponse") ?? false);
  await type(page, "My zone");
  await answered;
  await type(page, "And?");
  await see(page, "Fine.");
  assert.match(mock.heard().messages.at(-1).content, /gave "home is UTC"/);
  await done(page, "functions");
});
