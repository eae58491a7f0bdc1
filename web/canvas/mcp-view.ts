// The view that an MCP Apps host shows in its chat. It is built into one page, with the engine as JavaScript.

import { type Edit, h, type Json } from "weft-ui";
import { type Changes, Follower } from "./view/follower.ts";
import { Host, type HostContext, type ToolResult } from "./view/host.ts";
import { Secrets } from "./view/secrets.ts";

const EDIT_DELAY_MS = 250;
/** Our tokens, by the host's variables that they follow. */
const TOKENS = {
  "--font-sans": "--weft-font",
  "--font-mono": "--weft-font-mono",
  "--border-radius-lg": "--weft-radius",
  "--color-border-tertiary": "--weft-border",
};

const [view, notice, fonts] = [h("weft-view"), h("p", { role: "alert" }), h("style")];
const [edits, secrets] = [new Map<string, Omit<Edit, "obscured">>(), new Secrets()];
const follower = new Follower(
  view,
  async (cursor) => (await host.call<Changes>("canvas_follow", { canvas, cursor })).structuredContent,
);
const host = new Host({
  "ui/notifications/tool-result": show,
  "ui/notifications/tool-cancelled": () => notice.replaceChildren("The drawing was cancelled."),
  "ui/notifications/host-context-changed": fit,
  "ui/resource-teardown"() {
    follower.stop();
    flush();
    return calls;
  },
  ping() {},
});
let [canvas, calls] = ["", Promise.resolve() as Promise<unknown>];

/** One at a time, so that an action finds the edits before it. A refusal is shown, and gives nothing. */
function call<T>(name: string, args: object): Promise<T | undefined> {
  const made = calls.then(async () => {
    try {
      const result = await host.call<T>(name, { ...args, canvas });
      notice.replaceChildren();
      return result.structuredContent;
    } catch (error) {
      notice.textContent = (error as Error).message;
    }
  });
  calls = made;
  return made;
}

function flush(): void {
  if (edits.size > 0)
    void call("a2ui_edit", { edits: [...edits.values()].map((edit) => ({ ...edit, client: follower.client })) });
  edits.clear();
}

function fit({ theme, locale, styles }: HostContext): void {
  const { style } = document.documentElement;
  if (theme) style.colorScheme = theme;
  if (locale) document.documentElement.lang = locale;
  if (styles?.css?.fonts) fonts.textContent = styles.css.fonts;
  const variables = styles?.variables ?? {};
  const [surface, text] = [variables["--color-background-primary"], variables["--color-text-primary"]];
  const pair = surface && text ? [["--weft-surface", surface] as const, ["--weft-text", text] as const] : [];
  for (const [ours, value] of [...Object.entries(TOKENS).map(([it, ours]) => [ours, variables[it]]), ...pair]) {
    if (ours && value) style.setProperty(ours, value);
  }
}

function show({ _meta, structuredContent, content }: ToolResult<{ canvas?: string }>): void {
  const screen = _meta?.["weft/screen"] as (Changes & { canvas: string }) | undefined;
  canvas = screen?.canvas ?? structuredContent?.canvas ?? "";
  notice.textContent = canvas ? "" : (content?.[0]?.text ?? "");
  if (canvas) void follower.start(screen);
}

view.addEventListener("weft-edit", ({ detail: { obscured, ...edit } }) => {
  if (obscured) return secrets.add({ ...edit, value: view.getData(edit.surfaceId, edit.path) ?? "" });
  if (edits.size === 0) setTimeout(flush, EDIT_DELAY_MS);
  const key = JSON.stringify([edit.surfaceId, edit.path]);
  edits.delete(key);
  edits.set(key, edit);
});

view.addEventListener("weft-action", async ({ detail }) => {
  flush();
  const action = { ...detail, context: secrets.disguise(detail.context) };
  const { awaited, repeated } = (await call<{ awaited: boolean; repeated?: boolean }>("a2ui_action", action)) ?? {
    awaited: true,
  };
  if (awaited || repeated) return;
  // The model has ended its turn. It is only woken, and reads the action where secrets have been left out.
  const content = [{ type: "text", text: `I have answered on the canvas "${canvas}". Read it with canvas_wait.` }];
  host.request("ui/message", { role: "user", content }).catch(() => {});
});

view.addEventListener("weft-message", ({ detail }) => detail.error && call("a2ui_error", detail.error as object));

// A host's sandbox opens no windows, so the host is asked to.
function openLink(url: unknown): null {
  host.request<Json>("ui/open-link", { url: String(url) }).catch(() => {});
  return null;
}
window.open = openLink;
view.addEventListener("click", (event) => {
  const link = event.composedPath().find((target) => target instanceof HTMLAnchorElement);
  if (!link?.href) return;
  event.preventDefault();
  openLink(link.href);
});

document.head.append(fonts);
document.body.append(view, notice);
const greeting = { appInfo: { name: "weft", version: "1" }, appCapabilities: {}, protocolVersion: "2026-01-26" };
void host.request<{ hostContext?: HostContext }>("ui/initialize", greeting).then(({ hostContext }) => {
  fit(hostContext ?? {});
  host.notify("ui/notifications/initialized", {});
  const report = () => host.notify("ui/notifications/size-changed", { height: document.body.offsetHeight });
  new ResizeObserver(report).observe(document.body);
});
