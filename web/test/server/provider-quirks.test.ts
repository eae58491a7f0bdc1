// Where a provider departs from the usual stream, or refuses what the others take.

import assert from "node:assert/strict";
import { test } from "node:test";
import { candidate, choice, line, model, type Provider, type Reply, response } from "../support/model.ts";
import { command, folder, type Loose, listen, prose, serve } from "../support/weft.ts";

const echo = await listen((body, response) => response.end(JSON.stringify({ echo: body })));
const tool = (name: string, more = "") => `
[tools.${name}]
url = "${echo.url}"
parameters = { type = "object", properties = { city = { type = "string" } } }
${more}`;

/** One turn of `weft ask`. */
async function ask(provider: Provider, replies: Reply[], settings = "", name = "test") {
  const mock = await model(provider, undefined, name);
  mock.replies.push(...replies);
  echo.requests.length = 0;
  const cwd = folder({ "weft.toml": settings, "card.a2ui": 'root = Text("Card")' });
  const outcome = await command(["ask", "Hello", ...mock.args], cwd);
  const [bodies, cities] = [mock.requests.map(({ body }) => body), echo.requests.map(({ body }) => body.city).sort()];
  return { ...outcome, bodies, cities, last: bodies.at(-1) };
}

test("compatible servers' tool calls run once each, however they are numbered and ended", async () => {
  const call = (city: string, more: object) =>
    choice({ tool_calls: [{ ...more, function: { name: "weather", arguments: JSON.stringify({ city }) } }] });
  const numberings = [
    [
      { index: 1, id: "a" },
      { index: 2, id: "b" },
    ],
    [
      { index: 0, id: "a" },
      { index: 0, id: "b" },
    ],
    [{ id: "" }, { id: "" }],
  ] as const;
  for (const [first, second] of numberings) {
    const frames = [call("Oslo", first), call("Rome", second), choice({}, "tool_calls")];
    const { code, cities } = await ask("openai", [{ frames }], tool("weather"));
    assert.deepEqual([code, cities], [0, ["Oslo", "Rome"]]);
  }
});

test("reasoning goes back to a compatible server only under the name that it came with", async () => {
  const calls = choice({ tool_calls: [{ index: 0, id: "a", function: { name: "weather" } }] }, "tool_calls");
  for (const name of ["reasoning", "reasoning_content"]) {
    const { last } = await ask("openai", [{ frames: [choice({ [name]: "Hm" }), calls, "[DONE]"] }], tool("weather"));
    assert.equal(last.messages[2].reasoning_content, name === "reasoning" ? undefined : "Hm");
  }
});

test("a model's name is sent whole", async () => {
  for (const provider of ["openai", "responses", "anthropic", "llamacpp"] as const) {
    const { last } = await ask(provider, [], "", "qwen3-max");
    assert.deepEqual([last.model, last.reasoning_effort ?? last.reasoning ?? last.thinking], ["qwen3-max", undefined]);
  }
});

test("a tool may have a name that a provider keeps, or would refuse", async () => {
  for (const [provider, name] of [
    ["anthropic", "web_search"],
    ["responses", "web_search"],
    ["gemini", "3d"],
  ] as const) {
    const { cities, last } = await ask(provider, [{ call: [`_${name}`, { city: "Oslo" }] }], tool(name));
    assert.deepEqual(cities, ["Oslo"]);
    assert.match(JSON.stringify(last.tools), new RegExp(`"_${name}".*city`));
  }
});

test("a refusal gives its reason, is not retried, and does not haunt later turns", async () => {
  const stopped = { type: "message_delta", delta: { stop_reason: "refusal" } };
  const refusals: [Provider, Loose[], RegExp][] = [
    ["openai", [choice({ refusal: "I can" }), choice({ refusal: "not." }, "stop"), "[DONE]"], /“I cannot.”/],
    ["responses", [{ type: "response.refusal.delta", delta: "No." }, response("completed")], /“No.”/],
    ["responses", [response("incomplete", { incomplete_details: { reason: "content_filter" } })], /filtered/],
    ["anthropic", [stopped, { type: "message_stop" }], /filtered it \(refusal\)/],
    ["gemini", [{ promptFeedback: { blockReason: "PROHIBITED_CONTENT" } }], /PROHIBITED_CONTENT/],
  ];
  for (const [provider, frames, reason] of refusals) {
    const mock = await model(provider);
    const weft = await serve(mock.args);
    const { path } = await weft.create();
    mock.replies.push({ text: "Fine." }, { frames });
    await weft.say(path, "Harmless");
    assert.match((await weft.say(path, "Forbidden")).at(-1).end.error, reason);
    await weft.say(path, "Next");
    assert.equal(mock.requests.length, 3);
    assert.match(JSON.stringify(mock.heard()), /^(?!.*Forbidden).*Harmless.*refused the last turn/s);
  }
});

test("a reply that the provider gives up on is not taken for a whole one", async () => {
  const malformed = { frames: [{ candidates: [{ finishReason: "MALFORMED_FUNCTION_CALL" }] }] };
  assert.match((await ask("gemini", [malformed], "retries = 0")).err, /stopped with MALFORMED_FUNCTION_CALL/);
  const ending = (reason: string) => [{ frames: [choice({ content: "Half" }, reason), "[DONE]"] }];
  assert.match((await ask("openai", ending("abort"))).err, /broke off.*abort/);
  assert.equal((await ask("openai", ending("eos"))).code, 0);
  const counted = [{ usageMetadata: { promptTokenCount: 3 } }, candidate({ text: "Whole" }, "STOP")];
  assert.match((await ask("gemini", [{ frames: counted }])).out, /Whole/);
});

test("what cannot pass is not retried, and Gemini's delay is read from its body", async () => {
  const details = [{ "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "3600s" }];
  const hopeless: [Provider, Reply, RegExp][] = [
    ["openai", { status: 429, body: { error: { message: "No credit", code: "insufficient_quota" } } }, /No credit/],
    ["anthropic", { status: 500, headers: { "x-should-retry": "false" } }, /500/],
    ["llamacpp", { frames: [{ error: { code: 400, message: "Too long" } }] }, /400: Too long/],
    ["gemini", { status: 429, body: { error: { message: "Quota", details } } }, /again in 3600 s/],
  ];
  for (const [provider, reply, reason] of hopeless) {
    const { err, bodies } = await ask(provider, [reply]);
    assert.match(err, reason);
    assert.equal(bodies.length, 1);
  }
});

test("thinking off is the least that the model takes, which is found once", async () => {
  const mock = await model("responses", undefined, "gpt-5-mini");
  const weft = await serve([...mock.args, "--thinking", "off"], folder({ "weft.toml": tool("weather") }));
  mock.replies.push({ status: 400, body: { error: { message: "Unsupported value", param: "reasoning.effort" } } });
  for (const text of ["One", "Two"]) await weft.say((await weft.create()).path, text);
  assert.deepEqual(
    mock.requests.map(({ body }) => body.reasoning),
    ["none", "minimal", "minimal"].map((effort) => ({ effort })),
  );
  assert.deepEqual([mock.heard().store, mock.heard().tools[0].strict], [false, false]);

  const refusal = { status: 400, body: { error: { message: "Thinking level MINIMAL is not supported" } } };
  const { code, last } = await ask("gemini", [refusal], "thinking = false", "gemini-3.1-pro");
  assert.deepEqual([code, last.generationConfig.thinkingConfig], [0, { thinkingLevel: "LOW" }]);
});

test("Claude is given a budget that fits, and nothing back that it refuses", async () => {
  for (const name of ["claude-haiku-4-5", "claude-opus-4-5"]) {
    const { last } = await ask("anthropic", [], "thinking = true\nmax_tokens = 4000", name);
    assert.ok(last.thinking.budget_tokens >= 1024 && last.thinking.budget_tokens < 4000, name);
  }
  const { last } = await ask("anthropic", [{ reasoning: "Hm", text: "\n\n", call: ["weather", [1]] }], tool("weather"));
  const [thinking, use, ...rest] = last.messages[1].content;
  assert.deepEqual([thinking.type, use.input, rest], ["thinking", {}, []]);

  const mock = await model("anthropic");
  const weft = await serve(mock.args, folder({ "weft.toml": tool("weather") }));
  mock.replies.push({ call: ["weather", {}] }, { call: ["weather", {}] });
  await weft.say((await weft.create()).path, "Twice, under one id");
  const ids = mock
    .heard()
    .messages.slice(1)
    .map(({ content: [block] }: Loose) => block.id ?? block.tool_use_id);
  assert.ok(ids[0] === ids[1] && ids[2] === ids[3] && ids[0] !== ids[2], ids.join());
});

test("GPT-5.6 is told what to cache, and a user's message never follows a tool's", async () => {
  const mock = await model("openai", undefined, "gpt-5.6");
  const files = {
    "weft.toml": tool("weather", 'card = "card.a2ui"\nshow = "end"'),
    "card.a2ui": 'root = Text("Card")',
  };
  const weft = await serve(mock.args, folder(files));
  const { path } = await weft.create();
  mock.replies.push({ call: ["weather", {}] });
  for (const text of ["One", "Two"]) await weft.say(path, text);
  const marked = ({ role, content }: Loose) => role + (content[0]?.prompt_cache_breakpoint ? "*" : "");
  assert.equal(mock.heard().messages.map(marked).join(" "), "system* user* assistant tool assistant user*");
});

test("Ollama gets every tool's result, and a context that holds the prompt", async () => {
  const tool_calls = ["Oslo", "Rome"].map((city) => ({ function: { name: "weather", arguments: { city } } }));
  const frames = [line({ thinking: "Hm" }), { ...line({ tool_calls }), done: true }];
  const { last } = await ask("ollama", [{ frames }], tool("weather"));
  const [reply, ...results] = last.messages.slice(2);
  assert.deepEqual(
    results.map(({ tool_name, content }: Loose) => [tool_name, JSON.parse(content).echo.city]),
    [
      ["weather", "Oslo"],
      ["weather", "Rome"],
    ],
  );
  assert.deepEqual([reply.thinking, last.truncate, last.options.num_ctx], ["Hm", false, 16_384]);
  assert.equal((await ask("ollama", [], `instructions = "${"word ".repeat(20_000)}"`)).last.options.num_ctx, 65_536);
});

test("a conversation that outgrows the model goes on without its oldest turns", async () => {
  const mock = await model("ollama");
  const weft = await serve(mock.args, folder({ "weft.toml": '[[examples]]\nuser = "Example"\nreply = "Fine."' }));
  const { path } = await weft.create();
  const full = { status: 400, body: { error: "the input length exceeds the context length" } };
  const asked = () => mock.heard().messages.flatMap(({ role, content }: Loose) => (role === "user" ? content : []));
  for (const text of ["1", "2", "3", "4"]) await weft.say(path, text);
  mock.replies.push(full);
  assert.equal((await weft.say(path, "5")).at(-1).end.status, "done");
  assert.deepEqual(asked(), ["Example", "3", "4", "5"]);
  mock.replies.push(full, full, full, full);
  assert.match((await weft.say(path, "6")).at(-1).end.error, /context length/);
  assert.deepEqual(asked(), ["Example", "6"]);
});

test("chat completions are read however a server frames them", async () => {
  const [first, last] = [
    { content: "Voilà", tool_calls: null },
    {
      content: [
        { type: "thinking", thinking: [] },
        { type: "text", text: " 🧵" },
      ],
    },
  ];
  const stream = Buffer.from(
    `\ufeffdata:${JSON.stringify({ ...choice(first, ""), error: null, usage: null })}\r\n\r\n: still here\n\n` +
      `event: chunk\n${JSON.stringify(choice(last), null, 1).replace(/^/gm, "data: ")}\n\n` +
      'data: {"choices":[{"finish_reason":"stop"}],"usage":{"prompt_tokens":3,"completion_tokens":2}}',
  );
  const server = await listen(async (_, response) => {
    for (const byte of stream) await new Promise((written) => response.write(Buffer.of(byte), written));
    response.end();
  });
  const weft = await serve(["--model", "openai/test", "--base-url", `${server.url}/deployed?api-version=1`]);
  const events = await weft.say((await weft.create()).path, "Hello");
  assert.equal(prose(events), "Voilà 🧵");
  assert.deepEqual(events.at(-1).end, { status: "done", usage: { input: 3, cached: 0, output: 2 } });
  assert.equal(server.requests[0]?.url, "/deployed/chat/completions?api-version=1");
  assert.match((await ask("openai", [{ frames: ["<html>"] }])).err, /not this provider's/);
});

test("a limit on tokens has the name that the model knows", async () => {
  const names = {
    "gpt-5-mini": true,
    "gpt-6": true,
    "o3-mini": true,
    "gpt-4o": false,
    "gpt-35-turbo": false,
    "gpt-oss-20b": false,
  };
  for (const [name, isRenamed] of Object.entries(names)) {
    const { last } = await ask("openai", [], "max_tokens = 9", name);
    assert.deepEqual([last.max_completion_tokens, last.max_tokens], isRenamed ? [9, undefined] : [undefined, 9], name);
    assert.equal("prompt_cache_options" in last, name === "gpt-6");
  }
});
