// Serves the build (`npm run build`) and opens it in Chromium.

import { execFileSync } from "node:child_process";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { fileURLToPath } from "node:url";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import sirv from "sirv";

export const site = fileURLToPath(new URL("../../dist/site", import.meta.url));
export const BASIC = "https://a2ui.org/specification/v1_0/catalogs/basic/catalog.json";

/** `/view` is a page with one `<weft-view>`, whose id makes it the global `view`. */
const VIEW_PAGE = `<!doctype html><html lang="en"><meta charset="utf-8"><title>Weft</title>
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,"><script type="module" src="/weft.js"></script>
<body style="margin:0;background:light-dark(#f7f7f9,#0d0d10)">
<main style="max-width:720px;margin:auto;padding:16px"><weft-view id="view"></weft-view></main>`;

export function launch(): Promise<Browser> {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Serves `folder` on a free loopback port. `routes` answer before its files do. */
export async function serve(folder = site, routes: Record<string, RequestListener> = {}) {
  const files = sirv(folder, { dev: true });
  const server = createServer((request, response) => {
    const route = routes[request.url?.split("?")[0] ?? ""];
    (route ?? files)(request, response);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}

export function html(text: string, headers: Record<string, string> = {}): RequestListener {
  return (_, response) => response.writeHead(200, { "content-type": "text/html; charset=utf-8", ...headers }).end(text);
}

/** One browser and one server for a test file. Call `close` in `after`. */
export async function start(routes: Record<string, RequestListener> = {}) {
  const [browser, server] = await Promise.all([launch(), serve(site, { "/view": html(VIEW_PAGE), ...routes })]);
  return {
    browser,
    url: server.url,
    async open(path = "/view", options: BrowserContextOptions = {}): Promise<Page> {
      const page = await browser.newPage(options);
      // tsx wraps named functions in `__name`, also those that a test sends to the page.
      await page.addInitScript("globalThis.__name = (f) => f");
      await page.goto(server.url + path);
      return page;
    },
    async close() {
      await browser.close();
      server.close();
    },
  };
}

/** Gives messages to the page's first view and waits until they are drawn. */
export function apply(page: Page, messages: unknown): Promise<void> {
  return page.evaluate(`document.querySelector("weft-view").apply(${JSON.stringify(messages)})`);
}

/** The message that creates the surface `main`. */
export function surface(components: object[], dataModel: object = {}, catalogId = BASIC) {
  return { version: "1.0", createSurface: { surfaceId: "main", catalogId, components, dataModel } };
}
