// The element's own interface: surfaces, look-ups, themes and the application's components.

import assert from "node:assert/strict";
import { test } from "node:test";
import type { Component } from "../../src/index.ts";
import { themeFromDesign } from "../../src/theme.ts";
import { apply, BASIC, surface } from "../support/browser.ts";
import { at, column, events, field, set, text, update, useView } from "../support/view.ts";

const the = useView();
const named = (surfaceId: string) => ({
  version: "1.0",
  createSurface: { surfaceId, catalogId: BASIC, components: [text("root", `In ${surfaceId}`)] },
});
const shown = () => the.page.locator(".text:visible").allTextContents();
const card = [{ id: "root", component: "Card", child: "a" }, text("a", "Hello")];
const cardColour = () => the.page.locator(".card").evaluate((element) => getComputedStyle(element).backgroundColor);

test("it shows every surface, or the one that is named, until it is reset", async () => {
  await apply(the.page, [named("a"), named("b"), named("c"), { version: "1.0", deleteSurface: { surfaceId: "c" } }]);
  assert.deepEqual(await shown(), ["In a", "In b"]);
  await the.page.evaluate(() => view.setAttribute("surface", "b"));
  assert.deepEqual(await shown(), ["In b"]);
  await the.page.evaluate((message) => Promise.all([view.reset(), view.apply(message)]), named("b"));
  assert.deepEqual(await the.page.evaluate(() => [view.surfaceIds, view.find().length]), [["b"], 1]);
});

test("`messages` applies what is new, and starts afresh for another list", async () => {
  const assign = (messages: object[]) =>
    the.page.evaluate(`view.messages = ${JSON.stringify(messages)}; view.apply([])`);
  const first = surface([column("root", ["a", "note"]), text("a", at("/a")), field("note")], { a: "One" });
  await assign([first]);
  await the.page.getByLabel("note").fill("kept");
  await assign([first, set("/a", "Two")]);
  assert.deepEqual([await shown(), await the.page.getByLabel("note").inputValue()], [["Two"], "kept"]);
  await assign([named("b")]);
  assert.deepEqual(await shown(), ["In b"]);
});

test("an element leads to its component, and a component to its elements", async () => {
  const list = [column("root", { componentId: "item", path: "/items" }), text("item", at("name"))];
  await apply(the.page, [
    named("other"),
    surface(list, { items: [{ name: "**a**" }] }),
    set("/items/1", { name: "b" }),
  ]);
  const found = await the.page.locator("strong").evaluate((element) => {
    const { surfaceId, componentId, component } = view.locate(element) ?? {};
    return [
      surfaceId,
      componentId,
      component,
      view.find({ surfaceId, componentId }).map(({ element }) => element.textContent),
    ];
  });
  assert.deepEqual(found, ["main", "item", "Text", ["a", "b"]]);
});

test("it follows the page's colour scheme unless a theme is forced", async () => {
  await apply(the.page, surface(card));
  await the.page.emulateMedia({ colorScheme: "dark" });
  assert.equal(await cardColour(), "rgb(24, 24, 28)");
  await the.page.evaluate(() => void Object.assign(view, { theme: "light" }));
  assert.equal(await cardColour(), "rgb(255, 255, 255)");
  await the.page.emulateMedia({ colorScheme: "light" });
});

test("a fault goes to the console, unless the page handles it", async () => {
  const page = await the.site.open();
  const warnings: string[] = [];
  page.on("console", (message) => warnings.push(message.text()));
  await apply(page, "<ui>a reply, not messages</ui>");
  await page.evaluate(() => view.addEventListener("weft-diagnostic", (event) => event.preventDefault()));
  await apply(page, [7]);
  await page.close();
  assert.match(warnings.join("\n"), /^weft-view: this is not JSON.*$/);
});

test("a DESIGN.md gives a theme, with or without a BOM and CRLF", async () => {
  const design = `---
colors: { primary: "#102030", brand: "#aa3311", surface: "#fff8ee", on-surface: "{colors.primary}" }
typography: { body-md: { fontFamily: Source Serif 4, fontSize: 1rem } }
components: { button-primary: { backgroundColor: "{colors.brand}" } }
---
## Shapes
\`\`\`yaml
rounded: { md: 0 }
\`\`\``;
  const theme = themeFromDesign(design);
  assert.deepEqual(theme, {
    "--weft-accent": "#aa3311",
    "--weft-surface": "#fff8ee",
    "--weft-text": "#102030",
    "--weft-radius": "0px",
    "--weft-font": '"Source Serif 4", system-ui, sans-serif',
    "--weft-font-size": "1rem",
  });
  assert.deepEqual(themeFromDesign(`\ufeff\r\n${design.replaceAll("\n", "\r\n")}`), theme);
  assert.throws(() => themeFromDesign("---\ncolors:\n  primary: #102030\n---"), /colors\.primary is empty.*quotes/);
  assert.throws(() => themeFromDesign("# Prose only"), /has no tokens/);
  assert.throws(() => themeFromDesign('---\ncolors: { primary: "{colors.gone}" }\n---'), /colors\.primary refers to/);
  assert.throws(() => themeFromDesign('---\ncolors: { primary: "{colors.primary}" }\n---'), /circle/);
  await apply(the.page, surface(card));
  await the.page.evaluate(
    (theme) => Object.entries(theme).map(([name, value]) => view.style.setProperty(name, value)),
    theme,
  );
  assert.equal(await cardColour(), "rgb(255, 248, 238)");
});

test("a component can be replaced by one that loads on first use", async () => {
  const states = await the.page.evaluate(async (message) => {
    const gate = Promise.withResolvers<void>();
    const shout: Component<{ text: string }> = {
      styles: ".shout { opacity: 0.5 }",
      draw() {
        const element = Object.assign(document.createElement("p"), { className: "shout" });
        return { element, update: ({ text }) => element.replaceChildren(`${text}!`) };
      },
    };
    view.components = { Text: () => gate.promise.then(() => shout) };
    const applied = view.apply(message);
    await new Promise((resolve) => setTimeout(resolve));
    const waiting = view.find({ componentId: "a" })[0]?.element.className;
    gate.resolve();
    await applied;
    const element = view.shadowRoot?.querySelector(".card > .shout") as Element;
    return [waiting, element.textContent, getComputedStyle(element).opacity];
  }, surface(card));
  assert.deepEqual(states, ["skeleton w", "Hello!", "0.5"]);
});

test("a component that throws or is missing costs only itself", async () => {
  const child = { $ref: "common_types.json#/$defs/Child" };
  const components = { Frame: { type: "object", properties: { component: { const: "Frame" }, child } } };
  await the.page.evaluate(
    (catalog) => {
      view.catalogs = [catalog];
      view.components = { Card: { draw: () => JSON.parse("broken") } };
    },
    { catalogId: "own", protocolVersion: "1.0", components },
  );
  await apply(the.page, surface(card));
  await apply(
    the.page,
    update({ id: "a", component: "Frame", "@catalogId": "own", child: "b" }, text("b", "Still here")),
  );
  assert.deepEqual(await shown(), ["Still here"]);
  const diagnostics = (await events(the.page, "weft-diagnostic")).map(({ code, componentId }) => [code, componentId]);
  assert.deepEqual(diagnostics, [
    ["DRAW_FAILED", "root"],
    ["NO_COMPONENT", "a"],
  ]);
});

test("the application's elements nest, in the page's own DOM, and leave with their component", async () => {
  await the.page.evaluate(`(async () => {
    const { elementComponent } = await import("/weft.js");
    customElements.define("own-card", class extends HTMLElement {
      set props({ child }) { if (!child.parentNode) this.append(child); }
    });
    view.components = { Card: elementComponent("own-card") };
  })()`);
  await apply(the.page, surface([...card.slice(0, 1), { id: "a", component: "Card", child: "note" }, field("note")]));
  await the.page.getByLabel("note").fill("typed");
  const count = () => the.page.evaluate(() => document.querySelectorAll("own-card").length);
  assert.deepEqual([await count(), await the.page.evaluate(() => view.getData("main", "/note"))], [2, "typed"]);
  await apply(the.page, update(text("root", "Gone")));
  assert.equal(await count(), 0);
});

test("properties that are set before the element is defined take effect", async () => {
  await the.page.evaluate(
    (messages) => {
      const early = document.implementation.createHTMLDocument().createElement("weft-view");
      view.replaceWith(Object.assign(early, { surface: "b", messages }));
      return early.apply([]);
    },
    [named("a"), named("b")],
  );
  assert.deepEqual(await shown(), ["In b"]);
});
