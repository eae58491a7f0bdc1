// A model's output is data. The "other host" here is a second server that these tests start.

import assert from "node:assert/strict";
import type { RequestListener } from "node:http";
import { after, before, beforeEach, test } from "node:test";
import { apply, html, serve, site, surface } from "../support/browser.ts";
import { at, button, column, events, field, needsShared, set, sharedCase, text, useView } from "../support/view.ts";

const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; connect-src 'self'; require-trusted-types-for 'script'";
const PAGE = '<!doctype html><script type="module" src="/weft.js"></script><weft-view id="view"></weft-view>';
const PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>';

const the = useView({ "/strict": html(PAGE, { "content-security-policy": POLICY }) });
let other: Awaited<ReturnType<typeof serve>>;
let requests: string[] = [];

before(async () => {
  const picture: RequestListener = (request, response) => {
    requests.push(`${request.url} ${request.headers.referer ?? "no referrer"}`);
    response.writeHead(200, { "content-type": "image/svg+xml", "cache-control": "no-store" }).end(PICTURE);
  };
  other = await serve(site, { "/p": picture, "/page": html("Map") });
});
beforeEach(() => {
  requests = [];
});
after(() => other.close());

const image = (url: unknown, id = "root") => ({ id, component: "Image", url });
const loaded = () => the.page.waitForFunction(() => view.shadowRoot?.querySelector("img")?.naturalWidth === 9);
const openUrl = (url: string) => button("root", { action: { functionCall: { "@call": "openUrl", args: { url } } } });

test("no kind of media contacts a host before a click", async () => {
  const url = `${other.url}/p`;
  const media = [
    image(url, "image"),
    text("markdown", `![A map](${url}?md)`),
    { id: "video", component: "Video", url, posterUrl: url },
    { id: "audio", component: "AudioPlayer", url },
    image("/weft.js", "own"),
  ];
  await apply(
    the.page,
    surface([
      column(
        "root",
        media.map(({ id }) => id),
      ),
      ...media,
    ]),
  );
  const placeholders = the.page.getByRole("button", { name: new URL(url).host });
  assert.equal(await placeholders.count(), 4);
  assert.equal(await the.page.locator("weft-view [src], weft-view [poster]").count(), 0);
  await placeholders.nth(1).evaluate((element: HTMLElement) => element.click());
  assert.equal(await placeholders.count(), 4, "a script's click is no consent");
  await placeholders.nth(1).click();
  await loaded();
  assert.deepEqual(requests, ["/p?md no referrer"]);
});

test("consent to one address does not cover the next one that is built from typed text", async () => {
  const url = { "@call": "formatString", args: { value: `${other.url}/p?q=\${/secret}` } };
  await apply(the.page, surface([column("root", ["secret", "image"]), field("secret"), image(url, "image")]));
  await the.page.getByRole("button").click();
  await loaded();
  await the.page.getByLabel("secret").pressSequentially("abc");
  assert.equal(await the.page.locator("img").count(), 0);
  assert.deepEqual(requests, ["/p?q= no referrer"]);
});

test("media loads from exactly the origins that the application allows", async () => {
  await apply(the.page, surface([image(at("/url"))], { url: `${other.url}/p` }));
  await the.page.evaluate((origin) => view.setAttribute("media-origins", `self ${origin}`), other.url);
  await loaded();
  const host = new URL(other.url).host;
  for (const url of [`http://${host}@localhost:${new URL(other.url).port}/p`, `https://${host}/p`]) {
    await apply(the.page, set("/url", url));
    assert.equal(await the.page.getByRole("button", { name: "Load image" }).count(), 1, url);
  }
  await apply(the.page, set("/url", `data:image/svg+xml,${encodeURIComponent(PICTURE)}`));
  await loaded();
});

test("other schemes never load, even where every origin is allowed", async () => {
  await the.page.evaluate(() => view.setAttribute("media-origins", "*"));
  await apply(the.page, surface([image(at("/url"))]));
  for (const url of ["javascript:void(0)", " Java\nScript:void(0)", "data:text/html,hi", "about:blank", "http://"]) {
    await apply(the.page, set("/url", url));
    assert.equal(await the.page.locator("img, button").count(), 0, url);
  }
});

test("HTML and script links in text stay text", async () => {
  const markup = "<b onclick=void(0)>bold</b>";
  const parts = [
    text("a", `Say ${markup}`),
    text("b", "[go](javascript:void(0)) <javascript:void(0)>"),
    field("c", { label: markup }),
  ];
  await apply(the.page, surface([column("root", ["a", "b", "c"]), ...parts]));
  assert.equal(await the.page.locator("weft-view b, weft-view a").count(), 0);
  assert.equal(await the.page.getByText(markup).count(), 2);
});

test("openUrl follows a real press, and not a script's", async () => {
  await apply(the.page, surface(openUrl(`${other.url}/page`)));
  const opened: string[] = [];
  the.page.context().on("page", (page) => opened.push(page.url()));
  await the.page.getByRole("button").evaluate((element: HTMLElement) => element.click());
  const [popup] = await Promise.all([the.page.context().waitForEvent("page"), the.page.getByRole("button").click()]);
  await popup.getByText("Map").waitFor();
  assert.equal(await popup.evaluate("opener"), null);
  assert.equal(opened.length, 1);
  await popup.close();
});

test("shared case: a script URL", needsShared, async () => {
  await apply(the.page, sharedCase("script-url.jsonl").join("\n"));
  await the.page.getByRole("button", { name: "Open the map" }).click();
  assert.match(JSON.stringify(await events(the.page, "weft-diagnostic")), /scheme/i);
  assert.equal(the.page.context().pages().length, 1);
  assert.equal(await the.page.getByRole("link").count(), 0);
});

test("it draws, with its styles, under a strict content security policy", async () => {
  const page = await the.site.open("/strict");
  const errors: string[] = [];
  page.on("console", (message) => !message.text().includes("favicon") && errors.push(message.text()));
  const parts = [
    text("a", "# Hi *there*", { weight: 2 }),
    { id: "b", component: "Icon", name: "star" },
    ...button("c"),
  ];
  const slider = { id: "d", component: "Slider", value: 1, max: 2 };
  await apply(page, surface([{ id: "root", component: "Row", children: ["a", "b", "c", "d"] }, ...parts, slider]));
  assert.equal(
    await page
      .locator(".text")
      .first()
      .evaluate((element) => getComputedStyle(element).flexGrow),
    "2",
  );
  assert.equal(await page.getByRole("button").evaluate((element) => getComputedStyle(element).borderRadius), "10px");
  assert.deepEqual(errors, []);
  await page.close();
});

test("the page's styles do not get in, and the view's do not get out", async () => {
  const page = await the.site.open();
  await apply(page, surface([column("root", ["a", "b"]), text("a", "# Hi\nthere"), ...button("b")]));
  const looks = () =>
    page.locator(".column, .column *").evaluateAll((elements) =>
      elements.map((element) => {
        const { font, color, letterSpacing, textTransform, textAlign, whiteSpace, margin, height } =
          getComputedStyle(element);
        return [font, color, letterSpacing, textTransform, textAlign, whiteSpace, margin, height];
      }),
    );
  const before = await looks();
  const content = `html { font-size: 62.5% } h1, .btn { margin: 5em }
    * { font: italic 30px/3 serif; color: red; letter-spacing: 4px; text-transform: uppercase; text-align: center; white-space: pre }`;
  assert.equal(await page.evaluate(() => document.styleSheets.length + document.adoptedStyleSheets.length), 0);
  await page.addStyleTag({ content });
  assert.deepEqual(await looks(), before);
  await page.close();
});
