import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import type { Locator, Page } from "playwright-core";
import { violations } from "./support/axe.ts";
import { site as folder, html, start } from "./support/browser.ts";

const STRICT = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:";
const gallery = new URL("../playground/gallery/", import.meta.url);
const site = await start({
  "/": html(readFileSync(`${folder}/index.html`, "utf8"), { "content-security-policy": STRICT }),
});
const page: Page = await site.open("/#editor/sales", {
  viewport: { width: 1440, height: 900 },
  reducedMotion: "reduce",
});
const troubles: string[] = [];
page.on("pageerror", (error) => troubles.push(error.message));
page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
after(() => site.close());

const source = page.getByRole("textbox", { name: "Source" });
const screen = page.locator(".stage .screen");
const inspector = page.getByRole("region", { name: "Inspector" });
const seen = () => screen.locator(".surfaces").innerText();

async function retype(editor: Locator, text: string) {
  await editor.press("ControlOrMeta+a");
  await editor.press("Backspace");
  await page.keyboard.insertText(text);
}

async function write(lines: string, shown: string) {
  await retype(source, `<a2ui>\n${lines}\n</a2ui>`);
  await screen.getByText(shown).first().waitFor();
}

test("each format draws the same screen, and the count is the tokenizer's", async () => {
  const count = countTokens(readFileSync(new URL("sales.txt", gallery), "utf8").trim());
  await page.locator(".formats label", { hasText: `Express${count}` }).waitFor();
  const [text, shown] = [await source.innerText(), await seen()];
  for (const format of (await page.locator(".formats input").all()).reverse()) {
    await format.check();
    await screen.getByText("Library pilot").waitFor();
    assert.equal(await page.locator(".problems").innerText(), "No problems");
    assert.equal(await seen(), shown);
  }
  await page.getByRole("radio", { name: /^Express/ }).check();
  assert.equal(await source.innerText(), text);
});

test("a replay draws the screen in parts and ends with the whole", async () => {
  const whole = await seen();
  await page.getByLabel("Replay speed").selectOption("60");
  await page.getByRole("button", { name: "Replay" }).click();
  await screen.getByText("Library pilot").waitFor({ state: "detached" });
  await screen.getByText("On target").waitFor();
  assert.doesNotMatch(await seen(), /Library pilot/);
  await page.getByLabel("Replay speed").selectOption("600");
  await page.getByRole("button", { name: "Replay" }).waitFor();
  assert.equal(await seen(), whole);
});

test("a click finds its line, and is logged with the data", async () => {
  await write(
    'root = Column([name, go])\nname = TextField("Name", $/name)\ngo = Button(Text("Go"), action=Event("go", {who: $/name}))',
    "Go",
  );
  await screen.getByLabel("Name").click();
  assert.match(await page.locator(".cm-line.found").innerText(), /^name = /);
  await page.keyboard.type("Kit");
  await screen.getByRole("button", { name: "Go" }).click();
  assert.match(await page.locator(".cm-line.found").innerText(), /^go = /);
  await inspector.getByRole("radio", { name: /^Events/ }).check();
  assert.match(await inspector.innerText(), /"who": "Kit"/);
  await inspector.getByRole("radio", { name: "Data" }).check();
  assert.match(await inspector.innerText(), /"name": "Kit"/);
});

test("typing keeps the open tab, marks a mistake, and survives a reload", async () => {
  const tabs = (second: string) =>
    `root = Tabs([{title: "A", child: Text("first")}, {title: "B", child: b}])\nb = ${second}`;
  await write(tabs('Text("second")'), "first");
  await screen.getByRole("tab", { name: "B" }).click();
  await write(tabs('Badgee("changed")'), "changed");
  assert.equal(await page.locator(".cm-lintRange").innerText(), "Badgee");
  assert.match(await page.locator(".problems").innerText(), /3:5[\s\S]*Badge/);
  await page.reload();
  await screen.getByText("first").waitFor();
});

test("a catalog of one's own is sketched, and a broken one is explained", async () => {
  await inspector.getByRole("radio", { name: "Catalog" }).check();
  await inspector.getByRole("combobox").selectOption("Extended and yours");
  await write('root = Card(Ticket("Printer jam", "high"))', "subject: Printer jam");
  assert.deepEqual(await violations(page), []);
  await retype(inspector.getByRole("textbox"), "{}");
  assert.match(await inspector.getByRole("alert").innerText(), /catalogId/);
  assert.match(await seen(), /Printer jam/);
  await inspector.getByRole("combobox").selectOption("Extended");
});

test("every example compiles cleanly", async () => {
  const names = readdirSync(gallery).filter((name) => name.endsWith(".txt"));
  assert.equal(await page.getByLabel("Example").locator("option").count(), names.length + 1);
  for (const name of names) {
    await page.getByLabel("Example").selectOption(name.replace(".txt", ""));
    await source
      .getByText(readFileSync(new URL(name, gallery), "utf8").split("\n")[0] ?? "")
      .first()
      .waitFor();
    assert.equal(await page.locator(".problems").innerText(), "No problems", name);
  }
});

for (const name of ["editor/sales", "gallery"]) {
  test(`${name} passes axe-core and fits, in light and dark, on a desktop and a phone`, async () => {
    await page.goto(`${site.url}/#${name}`);
    await page.locator("main > :not([hidden])").getByText("Library pilot").last().waitFor();
    for (const [colorScheme, width] of [
      ["light", 1440],
      ["dark", 360],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      await page.locator(`html[data-theme=${colorScheme}]`).waitFor();
      assert.deepEqual(await violations(page), []);
      const spill = await page.locator("main > :not([hidden])").evaluate((part) => part.scrollWidth - part.clientWidth);
      assert.equal(spill, 0);
    }
    assert.deepEqual(troubles, []);
  });
}
