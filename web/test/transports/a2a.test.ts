// /a2a with the official clients, and its refusals.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { SendMessageRequest, StreamResponse } from "@a2a-js/sdk";
import { ClientFactory } from "@a2a-js/sdk/client";
import { type Loose, until } from "../support/weft.ts";
import { booking, click, FORM, python } from "./round.ts";

const { weft, llm, script, told } = await booking();
const extension = (version: string) => `https://a2ui.org/a2a-extension/a2ui/${version}`;
const a2ui = (statuses: Loose[]): Loose[] =>
  statuses.flatMap((status) => status.message?.parts ?? []).flatMap((part) => part.data ?? []);
const user = (parts: object[], more = {}) => ({
  message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts, ...more },
});
const post = (method: string, params: object, headers = {}) =>
  weft.api("POST", "/a2a", { jsonrpc: "2.0", id: 7, method, params }, headers);
const rpc = async (method: string, params: object, headers = {}) => (await post(method, params, headers)).body;

function checkRound([form, update]: Loose[], version: string) {
  assert.ok(form.length > 2, "the surface comes in pieces");
  assert.equal(a2ui(form)[0].createSurface.surfaceId, "main");
  assert.deepEqual([...new Set(a2ui([...form, ...update]).map((message) => message.version))], [version]);
  assert.match(told(), /book.*Ada/);
  assert.deepEqual(a2ui(update), [
    { version, updateDataModel: { surfaceId: "main", path: "/status", value: "Booked" } },
  ]);
  for (const statuses of [form, update]) assert.match(statuses.at(-1).state, /completed/i);
}

test("@a2a-js/sdk makes a full round", async () => {
  script();
  const client = await new ClientFactory().createFromUrl(weft.url);
  const serviceParameters = { Authorization: `Bearer ${weft.token}`, "A2A-Extensions": extension("v1.0") };
  const turns: Loose[] = [];
  let contextId: string | undefined;
  for (const part of [{ text: "A table" }, { data: [{ version: "1.0", action: click() }] }]) {
    const [request, items] = [SendMessageRequest.fromJSON(user([part], { contextId })), [] as Loose[]];
    for await (const item of client.sendMessageStream(request, { serviceParameters })) {
      items.push(StreamResponse.toJSON(item));
    }
    contextId = items[0].task.contextId;
    turns.push(items.flatMap((item) => item.statusUpdate?.status ?? []));
  }
  checkRound(turns, "1.0");
});

for (const [sdk, file, asked, version] of [
  ["1.4.1", "client_1_0.py", "v1.0", "1.0"],
  ["0.3.26", "client_0_3.py", "v0.9.1", "v0.9.1"],
] as const) {
  test(`a2a-sdk ${sdk} makes a full round, and fetches its tasks`, async () => {
    script();
    const parts = JSON.stringify([{ text: "A table" }, { data: { version, action: click() } }]);
    const turns = (await json(python(sdk, file, [weft.url, weft.token, extension(asked), parts]).stdout)) as Loose[];
    const statuses = turns.map((turn) => turn.statuses);
    checkRound(statuses, version);
    assert.deepEqual(a2ui([turns[0].task.status]), a2ui(statuses[0]));
    assert.equal(turns[0].task.artifacts[0].parts[0].text.trim(), "Here is the form.");
  });
}

test("the newest shared extension is confirmed, and capabilities come before it", async () => {
  llm.replies.push({ text: FORM }, { text: FORM });
  const headers = { "x-a2a-extensions": ["v0.8", "v0.9", "v7"].map(extension).join(", ") };
  const older = await post("message/send", user([{ text: "A table" }]), headers);
  assert.equal(older.headers.get("x-a2a-extensions"), extension("v0.9"));
  assert.equal(older.body.result.status.message.parts[0].metadata.mimeType, "application/json+a2ui");
  const supportedCatalogIds = ["https://a2ui.org/specification/v0_8/standard_catalog_definition.json"];
  const metadata = { a2uiClientCapabilities: { supportedCatalogIds } };
  const { result } = await rpc("message/send", user([{ text: "A table" }], { metadata }), headers);
  assert.ok(a2ui([result.status]).some((message) => message.beginRendering));
});

test("the data model comes back, and a repeated message runs once", async () => {
  llm.replies.push({ text: FORM });
  const { contextId } = (await rpc("SendMessage", user([{ text: "A table" }]))).result.task;
  const metadata = { a2uiRendererDataModel: { surfaces: { main: { name: "Grace", status: "Forged" } } } };
  const request = user([{ text: "Who am I?" }], { contextId, metadata });
  const [first, asked] = [await rpc("SendMessage", request), llm.requests.length];
  assert.match(told(), /Grace/);
  assert.doesNotMatch(told(), /Forged/);
  assert.deepEqual([await rpc("SendMessage", request), llm.requests.length], [first, asked]);
});

test("a renderer's function call is answered with a message, and starts no task", async () => {
  const callAgentFunction = { surfaceId: "main", functionCallId: "f1", callFunction: { "@call": "missing" } };
  const { result } = await rpc("SendMessage", user([{ data: [{ version: "1.0", callAgentFunction }] }]));
  const [{ agentFunctionResponse }] = a2ui([result]);
  assert.deepEqual(
    [agentFunctionResponse.functionCallId, agentFunctionResponse.error.code],
    ["f1", "UNKNOWN_FUNCTION"],
  );
});

test("a task can be left running, followed and cancelled", async () => {
  llm.replies.push({ text: FORM, ending: "hang" });
  const request = { ...user([{ text: "A table" }]), configuration: { returnImmediately: true } };
  const { id } = (await rpc("SendMessage", request)).result.task;
  const following = rpc("SubscribeToTask", { id });
  const working = await until(async () => {
    const { status } = (await rpc("GetTask", { id })).result;
    return status.message && status;
  });
  assert.equal(working.state, "TASK_STATE_WORKING");
  assert.equal((await rpc("CancelTask", { id })).result.status.state, "TASK_STATE_CANCELED");
  assert.match(await following, /createSurface.*TASK_STATE_CANCELED/s);
  assert.equal((await rpc("CancelTask", { id })).error.code, -32002);
});

test("a model's failure fails the task, with the reason", async () => {
  llm.replies.push({ status: 400 });
  const { status } = (await rpc("SendMessage", user([{ text: "A table" }]))).result.task;
  assert.equal(status.state, "TASK_STATE_FAILED");
  assert.match(status.message.parts[0].text, /Scripted 400/);
});

test("a conversation's token opens its own context and no other", async () => {
  const [own, other] = [await weft.create(), await weft.create()];
  const headers = { authorization: `Bearer ${own.token}` };
  assert.equal((await rpc("SendMessage", user([{ text: "Hi" }]), headers)).result.task.contextId, own.id);
  assert.equal((await post("SendMessage", user([{ text: "Hi" }], { contextId: other.id }), headers)).status, 403);
  assert.equal((await post("GetTask", { id: `${other.id}.1` }, headers)).status, 403);
  assert.equal((await post("SendMessage", user([{ text: "Hi" }]), { authorization: "" })).status, 401);
});

test("bad requests get A2A's error codes", async () => {
  llm.replies.push({ text: FORM });
  const { contextId } = (await rpc("SendMessage", user([{ text: "A table" }]))).result.task;
  const metadata = { a2uiRendererCapabilities: { "1.0": { supportedCatalogIds: ["other"] } } };
  const cases: [number, string, object, object?][] = [
    [-32601, "Dance", {}],
    [-32003, "CreateTaskPushNotificationConfig", {}],
    [-32009, "GetTask", {}, { "a2a-version": "2.0" }],
    [-32001, "GetTask", { id: "nothing" }],
    [-32001, "GetTask", { id: `${contextId}.2` }],
    [-32001, "GetTask", { id: `${contextId}.99999` }],
    [-32602, "SendMessage", {}],
    [-32602, "SendMessage", user([{ text: " " }])],
    [-32602, "SendMessage", user([{ text: "Hi" }], { metadata })],
    [-32602, "SendMessage", user([{ data: { version: "1.0", action: click("forged") } }], { contextId })],
    [-32005, "SendMessage", user([{ raw: "AAAA" }])],
  ];
  for (const [code, method, params, headers] of cases) {
    const { id, error } = await rpc(method, params, headers);
    assert.deepEqual([id, error?.code], [7, code], JSON.stringify(params));
  }
  assert.equal((await post("SendMessage", user([{ text: "x".repeat(1 << 20) }]))).status, 413);
});
