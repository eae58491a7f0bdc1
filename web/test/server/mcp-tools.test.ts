// The agent as an MCP client.

import assert from "node:assert/strict";
import { realpathSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { model } from "../support/model.ts";
import { folder, type Loose, serve } from "../support/weft.ts";

const program = JSON.stringify([process.execPath, fileURLToPath(new URL("mcp-tools.mjs", import.meta.url))]);
const home = folder({
  "weft.toml": `[mcp.it]\ncommand = ${program}\nenv = { GEMINI_API_KEY = "\${GEMINI_API_KEY}" }
[tools.trusted]\nconfirm = false`,
});
const mock = await model();
const keys = { OPENAI_API_KEY: "o", GEMINI_API_KEY: "g", WEFT_TOKEN: "t".repeat(32), OTHER: "1" };
const weft = await serve([...mock.args, "--config", `${home}/weft.toml`], folder(), keys);

async function call(name: string, args = {}) {
  mock.replies.push({ call: [name, args] });
  const events = await weft.say((await weft.create()).path, "Go");
  return { events, result: mock.heard().messages.at(-1).content };
}
const offered = (): Loose[] => mock.heard().tools.map((tool: Loose) => tool.function);

test("a model is offered the tools that are for it, and is told the blocks that are for it", async () => {
  const { result } = await call("blocks", { title: "A" });
  assert.equal(result, "Embedded\n[Linked: notes://b]\n[image/png, which you cannot be shown]");
  assert.deepEqual(
    offered().map(({ name }) => name.length),
    ["blocks".length, 64, "write".length, "plain".length, "trusted".length],
  );
  assert.deepEqual(offered()[0].parameters, { type: "object", properties: { id: {}, title: {} } });
});

test("a server starts in the file's folder, with no key of Weft's that it is not given", async () => {
  await call("blocks");
  const { folder, variables } = JSON.parse((await call(offered()[1].name)).result);
  assert.equal(folder, realpathSync(home));
  assert.deepEqual(
    variables.filter((name: string) => name in keys),
    ["GEMINI_API_KEY", "OTHER"],
  );
});

test("a tool asks first unless it says that it is harmless, or `confirm = false` does", async () => {
  const statuses = async (name: string) => (await call(name)).events.flatMap(({ tool }) => tool?.status ?? []).join();
  assert.match(JSON.stringify((await call("write")).events), /Run Write it/);
  for (const name of ["write", "plain"]) assert.equal(await statuses(name), "waiting", name);
  for (const name of ["blocks", offered()[1].name, "trusted"]) assert.equal(await statuses(name), "running,done", name);
});

test("`confirm` on a server decides for its tools, and a tool's own has the last word", async () => {
  const config = `[mcp.it]\ncommand = ${program}\nconfirm = false\n[tools.write]\nconfirm = true`;
  const trusting = await serve([...mock.args, "--config", `${folder({ "weft.toml": config })}/weft.toml`]);
  for (const [name, expected] of Object.entries({ plain: "running,done", write: "waiting" })) {
    mock.replies.push({ call: [name, {}] });
    const events = await trusting.say((await trusting.create()).path, "Go");
    assert.equal(events.flatMap(({ tool }) => tool?.status ?? []).join(), expected);
  }
});
