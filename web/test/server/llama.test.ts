// The main job with nothing scripted: Chromium, the binary, and a real model in llama.cpp.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { launch } from "../support/browser.ts";
import { folder, freePort, run, serve, until } from "../support/weft.ts";

const root = fileURLToPath(new URL("../../../", import.meta.url));
const tool = (name: string) => execFileSync(`${root}scripts/tool`, [name], { encoding: "utf8" }).trim();
const skip = !process.env.WEFT_SHARED && !existsSync(`${root}.tools/smollm.gguf`) && "WEFT_SHARED is not set";

// The model has 135 million parameters: it follows examples, and not a long prompt. The grammar is Weft's own.
const example = (thing: string) => `
[[examples]]
user = "I would like ${thing}"
reply = '''<a2ui>
root = Column([Text("Order ${thing}?"), Button(Text("Order"), action=Event("order"))])
</a2ui>'''
[[examples]]
user = '''[On the screen now. To change it, write only what changes.]
<a2ui>
surface("main")
root = Column([root_children_0, root_children_1])
root_children_0 = Text("Order ${thing}?")
root_children_1 = Button(root_children_1_child, _, Event("order"))
root_children_1_child = Text("Order")
</a2ui>
[The user triggered "order" on main.]'''
reply = '''<a2ui>
root = Text("Thank you. Your ${thing} is on its way.")
</a2ui>'''`;
const SETTINGS = `format = "express"\ntemperature = 0\nmax_tokens = 80\nprompt = "prompt.txt"${["tea", "soup", "rice"].map(example).join("")}`;

test("a request streams into a screen, a click reaches the model, and the screen changes", { skip }, async (t) => {
  const port = await freePort();
  const llama = run(`${tool("llama")}/llama-server`, [
    "-m",
    tool("model"),
    "--port",
    port,
    "-c",
    "2048",
    "-np",
    "1",
    "-t",
    "1",
  ]);
  llama.stderr.resume();
  const cwd = folder({ "weft.toml": SETTINGS, "prompt.txt": "You take orders in a café." });
  const [weft, browser] = await Promise.all([
    serve(["--model", "llamacpp/smollm", "--base-url", `http://127.0.0.1:${port}`], cwd),
    launch(),
  ]);
  t.after(() => browser.close());
  await until(() =>
    fetch(`http://127.0.0.1:${port}/health`).then(
      ({ ok }) => ok,
      () => false,
    ),
  );

  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  await page.goto(weft.printed);
  await page.getByLabel("Message").fill("I would like coffee");
  await page.keyboard.press("Enter");
  const screen = page.locator("weft-view[data-surface=main]");
  await screen.getByText("Order coffee?").waitFor();
  await screen.getByRole("button", { name: "Order" }).click();
  await screen.getByText(/Thank you/).waitFor();
  await screen.getByRole("button").waitFor({ state: "detached" });

  const [{ id }] = (await weft.api("GET", "/api/conversations")).body.conversations;
  const { events } = await weft.follow(`/api/conversations/${id}`);
  await until(() => events.filter((event) => event.end).length === 2);
  const kinds = events.flatMap(({ message }) => (message ? Object.keys(message)[1] : []));
  assert.equal(kinds.lastIndexOf("createSurface"), 0);
  assert.ok(kinds.length > 2, "the screens came in parts");
  const { status, usage } = events.at(-1).end;
  assert.equal(status, "done");
  assert.ok(usage.cached > usage.input / 2, "the second turn reused the first one's prefix");
});
