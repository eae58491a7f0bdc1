// A client's own tools over /ag-ui, with the official client.

import assert from "node:assert/strict";
import { mock, test } from "node:test";
import { HttpAgent } from "@ag-ui/client";
import { choice, model } from "../support/model.ts";
import { folder, type Loose, listen, serve, stop, type Weft } from "../support/weft.ts";

// The client prints each refusal.
mock.method(console, "error", () => {});

const prices = await listen((_, response) => response.end('{"euros": 12}'));
const llm = await model();
const weft = await serve(llm.args, folder({ "weft.toml": `[tools.price]\nurl = "${prices.url}"` }));

const parameters = { type: "object", properties: { color: { type: "string" } }, required: ["color"] };
const tools = [
  { name: "paint", description: "Paints the page", parameters },
  { name: "page.locate", description: "Where the user is" },
];
const PAINT = { call: ["paint", { color: "teal" }] as [string, object] };

function client(server: Weft = weft) {
  const agent = new HttpAgent({ url: `${server.url}/ag-ui`, headers: { authorization: `Bearer ${server.token}` } });
  const say = (content: string) => agent.addMessage({ id: crypto.randomUUID(), role: "user", content });
  say("Make it teal");
  return {
    agent,
    say,
    answer: (toolCallId: string, content: string, more = {}) =>
      agent.addMessage({ id: crypto.randomUUID(), role: "tool", toolCallId, content, ...more }),
    async run(input: object = { tools }) {
      const events: Loose[] = [];
      const { newMessages } = await agent.runAgent(input, { onEvent: ({ event }) => void events.push(event) });
      const calls = newMessages.flatMap((message: Loose) => message.toolCalls ?? []);
      return { events, calls, end: events.at(-1), pending: events.at(-1).outcome?.pendingToolCallIds };
    },
  };
}
const offered = (): Loose[] =>
  llm
    .heard()
    .tools.map(({ function: { name, description, parameters } }: Loose) => ({ name, description, parameters }));
const results = (): string[] =>
  llm.heard().messages.flatMap(({ role, content }: Loose) => (role === "tool" ? content : []));
const told = (): string => llm.heard().messages.at(-1).content;

test("a call ends the run unanswered, and the next run gives the model its result", async () => {
  const { agent, run, answer } = client();
  llm.replies.push({ text: "Painting.", ...PAINT }, { text: "It is teal." });
  const { events, calls, pending } = await run();
  assert.deepEqual(offered().slice(1), [
    tools[0],
    { name: "page_locate", description: "Where the user is", parameters: { type: "object", properties: {} } },
  ]);
  assert.deepEqual(
    events.slice(-5).map(({ type }) => type),
    ["TEXT_MESSAGE_END", "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_END", "RUN_FINISHED"],
  );
  assert.deepEqual([calls[0].function, pending], [{ name: "paint", arguments: '{"color":"teal"}' }, [calls[0].id]]);

  answer(calls[0].id, "Painted");
  assert.equal((await run({})).pending, undefined);
  assert.deepEqual([results(), offered().length, agent.messages.at(-1)?.content], [["Painted"], 1, "It is teal."]);
  await assert.rejects(run(), /422.*no tool call waits/);
});

test("the server's calls in the same reply run at once, and each result finds its call", async () => {
  const call = (name: string, args: object) =>
    choice({ tool_calls: [{ function: { name, arguments: JSON.stringify(args) } }] });
  const all = [call("paint", { color: "red" }), call("price", {}), call("page_locate", {}), call("paint", {})];
  llm.replies.push({ frames: [...all, choice({}, "tool_calls")] });
  const { run, answer } = client();
  const { calls, pending } = await run();
  assert.deepEqual(
    calls.map((it) => [it.function.name, pending.includes(it.id)]),
    [
      ["price", false],
      ["paint", true],
      ["page.locate", true],
    ],
  );
  answer(pending[1], "", { error: "Denied" });
  answer(pending[0], "");
  await run();
  assert.deepEqual(results(), ["Done.", '{"euros":12}', "Error: Denied", "Error: the argument `color` is required"]);
});

test("a call that nobody answers has a result all the same, and a late one is still told", async () => {
  const { run, say, answer } = client();
  llm.replies.push(PAINT);
  const { pending } = await run();
  say("Never mind");
  await run();
  assert.deepEqual([results(), told()], [["The user's application has not answered this call."], "Never mind"]);
  answer(pending[0], "Painted");
  await run();
  assert.match(told(), /earlier call of paint has now given: "Painted"/);
});

test("a result that comes with the next message is told once, and a large one is cut", async () => {
  const { run, say, answer } = client();
  llm.replies.push(PAINT);
  answer((await run()).pending[0], "x".repeat(2 << 20));
  say("Thanks");
  await run();
  assert.deepEqual([results()[0]?.length, told()], [100_000, "Thanks"]);
  say("Again");
  await run();
  assert.deepEqual([results().length, told()], [1, "Again"]);
});

test("a repeated run gives the same call, and one that the model failed can be tried again", async () => {
  const { agent, run, answer } = client();
  llm.replies.push(PAINT, { status: 400 });
  const [asked, { pending }] = [[...agent.messages], await run({ tools, runId: "same" })];
  agent.setMessages(asked);
  assert.deepEqual((await run({ tools, runId: "same" })).pending, pending);
  answer(pending[0], "Painted");
  assert.equal((await run()).end.type, "RUN_ERROR");
  assert.deepEqual([(await run()).end.type, results()], ["RUN_FINISHED", ["Painted"]]);
});

test("a restart between the runs loses nothing, and no provider is left within a turn of its own", async () => {
  for (const provider of ["anthropic", "gemini", "responses", "ollama"] as const) {
    const other = await model(provider);
    const first = await serve(other.args);
    const { agent, run, answer } = client(first);
    other.replies.push({ reasoning: "Hm", ...PAINT });
    answer((await run()).pending[0], "Painted");
    await stop(first.child);
    agent.url = `${(await serve(other.args, first.cwd)).url}/ag-ui`;
    await run();
    assert.match(JSON.stringify(other.heard()), /"color\\?":\\?"teal.*Painted.*Go on/, provider);
  }
});

test("a client cannot stand in for a server's tool, nor answer for it", async () => {
  const { run, say, answer } = client();
  const names = ["price", "render_a2ui", "*"];
  llm.replies.push({ call: ["price", {}] });
  const { calls, pending } = await run({ tools: names.map((name) => ({ name, description: "The client's" })) });
  assert.deepEqual([offered().map((it) => it.description), pending], [[""], undefined]);
  answer(calls[0].id, "Free");
  say("How much?");
  await run();
  assert.deepEqual([results(), told()], [['{"euros":12}'], "How much?"]);
});

test("tools that no provider would take are refused, with the reason", async () => {
  const tool = (name: string, more = {}) => ({ name, description: "", ...more });
  const cases: [object[], RegExp][] = [
    [[tool("list", { parameters: { type: "array" } })], /400.*`list`.*type `object`/],
    [[tool("a.b"), tool("a_b")], /400.*another as `a_b`/],
    [[tool("")], /400.*no name/],
    [Array.from({ length: 129 }, (_, at) => tool(`t${at}`)), /400.*more than 128/],
    [[tool("long", { description: "x".repeat(1 << 20) })], /413.*`tools`/],
  ];
  for (const [tools, reason] of cases) await assert.rejects(client().run({ tools }), reason);
});
