// A server's canvases, as an agent and a browser use them.

import assert from "node:assert/strict";
import type { Browser } from "playwright-core";
import type { Loose, Weft } from "./weft.ts";

export const FORM = `<ui>
Card
 #title "## Lunch"
 TextField "Name" $name
 TextField "Pin" $pin obscured
 #go Button "Order" primary !order{pin:$pin}
</ui>`;

let count = 0;

/** A canvas that no other test uses, unless it is named. */
export function canvas(weft: Weft, name = `c${++count}`) {
  const path = `/api/canvases/${name}`;
  const call = async (operation: string, body: object = {}) =>
    (await weft.api("POST", `${path}/${operation}`, body)).body;

  async function push(body: string | object | ReadableStream): Promise<Loose> {
    const content = typeof body === "string" || body instanceof ReadableStream ? body : JSON.stringify(body);
    const init = { method: "POST", body: content, duplex: "half", headers: { authorization: `Bearer ${weft.token}` } };
    return (await fetch(`${weft.url}${path}/push`, init)).json();
  }

  return {
    name,
    call,
    push,
    text: async (): Promise<string> => (await call("snapshot", { as: "text" })).text,
    /** Pushes what must have no diagnostics. */
    async draw(body: string | object) {
      assert.deepEqual((await push(body)).diagnostics, []);
    },
    open: async (browser: Browser) => watch(browser, (await call("screen")).url),
  };
}

export async function watch(browser: Browser, url: string) {
  const page = await browser.newPage();
  await page.addInitScript("globalThis.__name = (f) => f");
  await page.goto(url);
  await page.locator("[data-status=live]").waitFor();
  return page;
}

export function pngSize(base64: string): [number, number] {
  const bytes = Buffer.from(base64, "base64");
  assert.equal(bytes.toString("latin1", 1, 4), "PNG");
  return [bytes.readUInt32BE(16), bytes.readUInt32BE(20)];
}
