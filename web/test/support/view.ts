// One page for all the tests of a file, with a fresh view for each, and short ways to write messages.

import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { join } from "node:path";
import { after, before, beforeEach } from "node:test";
import type { Page } from "playwright-core";
import type { WeftEvents, WeftView } from "../../src/index.ts";
import { start } from "./browser.ts";

declare global {
  /** In the page: its view, and the events that it has sent. */
  var view: WeftView;
  var heard: { type: string; detail: unknown }[];
}

export const shared = process.env.WEFT_SHARED;
export const needsShared = { skip: !shared && "WEFT_SHARED is not set" };

export function sharedCase(name: string): string[] {
  return readFileSync(join(shared ?? "", "cases", name), "utf8")
    .trim()
    .split("\n");
}

export function useView(routes: Record<string, RequestListener> = {}) {
  const state = {} as { page: Page; site: Awaited<ReturnType<typeof start>> };
  before(async () => {
    state.site = await start(routes);
    state.page = await state.site.open("/view", { timezoneId: "Europe/Berlin", locale: "en-US" });
    state.page.setDefaultTimeout(10_000);
  });
  beforeEach(() =>
    state.page.evaluate(() => {
      const fresh = document.createElement("weft-view");
      document.querySelector("main")?.replaceChildren(fresh);
      globalThis.view = fresh;
      globalThis.heard = [];
      for (const type of ["weft-action", "weft-message", "weft-edit", "weft-diagnostic"] as const) {
        fresh.addEventListener(type, ({ detail }) => heard.push({ type, detail }));
      }
    }),
  );
  after(() => state.site.close());
  return state;
}

export function events<K extends keyof WeftEvents>(page: Page, type: K): Promise<WeftEvents[K]["detail"][]> {
  return page.evaluate(`heard.filter((event) => event.type === "${type}").map((event) => event.detail)`);
}

export const data = (page: Page, path = "/") => page.evaluate<unknown>(`view.getData("main", ${JSON.stringify(path)})`);
export const at = (path: string) => ({ "@path": path });
export const text = (id: string, text: unknown, more = {}) => ({ id, component: "Text", text, ...more });
export const column = (id: string, children: unknown) => ({ id, component: "Column", children });
export const field = (id: string, more = {}) => ({
  id,
  component: "TextField",
  label: id,
  value: at(`/${id}`),
  ...more,
});
export const button = (id: string, more = {}) => [
  { id, component: "Button", child: `${id}_label`, action: { event: { name: id } }, ...more },
  text(`${id}_label`, id),
];
export const required = (path: string, message: string) => ({
  "@checks": [{ condition: { "@call": "required", args: { value: at(path) } }, message }],
});
export const update = (...components: object[]) => ({
  version: "1.0",
  updateComponents: { surfaceId: "main", components },
});
export const set = (path: string, value: unknown) => ({
  version: "1.0",
  updateDataModel: { surfaceId: "main", path, value },
});
