// /a2a with the official clients, and its refusals.

import assert from "node:assert/strict";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import {
  ListTasksRequest,
  ListTasksResponse,
  SendMessageRequest,
  StreamResponse,
  SubscribeToTaskRequest,
} from "@a2a-js/sdk";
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

const client = await new ClientFactory().createFromUrl(weft.url);
const bearing = (token = weft.token) => ({ serviceParameters: { Authorization: `Bearer ${token}` } });
const listTasks = async (request: object, token?: string): Promise<Loose> =>
  ListTasksResponse.toJSON(await client.listTasks(ListTasksRequest.fromJSON(request), bearing(token)));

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
  const serviceParameters = { Authorization: `Bearer ${weft.token}`, "A2A-Extensions": extension("v1.0") };
  const turns: Loose[] = [];
  let contextId: string | undefined;
  for (const part of [{ text: "A table" }, { data: [{ version: "1.0", action: click() }] }]) {
    const [request, items] = [SendMessageRequest.fromJSON(user([part], { contextId })), [] as Loose[]];
    for await (const item of client.sendMessageStream(request, { serviceParameters })) {
      items.push(StreamResponse.toJSON(item));
    }
    contextId = items[0].task.contextId;
    const chunks = items.flatMap((item) => item.artifactUpdate ?? []);
    assert.deepEqual(
      chunks.filter((chunk) => chunk.lastChunk),
      chunks.slice(-1),
    );
    turns.push(items.flatMap((item) => item.statusUpdate?.status ?? []));
  }
  checkRound(turns, "1.0");
});

for (const [sdk, file, asked, version] of [
  ["1.4.1", "client_1_0.py", "v1.0", "1.0"],
  ["0.3.26", "client_0_3.py", "v0.9.1", "v0.9.1"],
] as const) {
  test(`a2a-sdk ${sdk} makes a full round, fetches its tasks, and is told why a click is refused`, async () => {
    script();
    const actions = [click(), click("forged")].map((action) => ({ data: { version, action } }));
    const parts = JSON.stringify([{ text: "A table" }, ...actions]);
    const turns = (await json(python(sdk, file, [weft.url, weft.token, extension(asked), parts]).stdout)) as Loose[];
    const statuses = turns.map((turn) => turn.statuses);
    checkRound(statuses, version);
    assert.match(turns[2].error, /forged/);
    assert.deepEqual(a2ui([turns[0].task.status]), a2ui(statuses[0]));
    assert.equal(turns[0].task.artifacts[0].parts[0].text.trim(), "Here is the form.");
  });
}

test("a2a-sdk 1.4.1 writes 2 as 2.0, which is still the number on the screen", async () => {
  llm.replies.push({ text: FORM.replace("{name: $/name}", "{name: $/name, seats: 2}") });
  const action = { ...click(), context: { name: "Ada", seats: 2 } };
  const parts = JSON.stringify([{ text: "A table" }, { data: { version: "1.0", action } }]);
  await json(python("1.4.1", "client_1_0.py", [weft.url, weft.token, extension("v1.0"), parts]).stdout);
  assert.match(told(), /"seats":2\}/);
});

test("@a2a-js/sdk lists a context's tasks, a page at a time", async () => {
  const { id: contextId, token } = await weft.create();
  llm.replies.push({ text: "One." }, { status: 400 }, { text: "Three." });
  const ids = [];
  for (let turn = 0; turn < 3; turn++)
    ids.push((await rpc("SendMessage", user([{ text: "Hi" }], { contextId }))).result.task.id);
  const list = (request: object) => listTasks(request, token);
  const first = await list({ pageSize: 2 });
  const second = await list({ pageSize: 2, pageToken: first.nextPageToken, includeArtifacts: true });
  assert.deepEqual(
    [...first.tasks, ...second.tasks].map((task) => task.id),
    ids.toReversed(),
  );
  assert.deepEqual([first.totalSize, first.tasks[0].artifacts, second.nextPageToken], [3, undefined, undefined]);
  assert.equal(second.tasks[0].artifacts[0].parts[0].text, "One.");
  assert.deepEqual(
    (await list({ contextId, status: "TASK_STATE_FAILED" })).tasks.map((task: Loose) => task.id),
    [ids[1]],
  );
  await assert.rejects(list({ contextId: (await weft.create()).id }), /403/);
});

test("the server's token lists the tasks of every context, the latest to end first", async () => {
  const [one, other, ids] = [await weft.create(), await weft.create(), [] as string[]];
  for (const { id: contextId } of [one, other, one]) {
    await sleep(2);
    ids.unshift((await rpc("SendMessage", user([{ text: "Hi" }], { contextId }))).result.task.id);
  }
  const all = await listTasks({ pageSize: 3 });
  const idsOf = ({ tasks }: Loose) => tasks.map((task: Loose) => task.id);
  assert.deepEqual(idsOf(all), ids);
  const recent = { statusTimestampAfter: all.tasks[2].status.timestamp, pageSize: 2 };
  const first = await listTasks(recent);
  const second = await listTasks({ ...recent, pageToken: first.nextPageToken });
  assert.deepEqual([[...idsOf(first), ...idsOf(second)], second.totalSize, second.nextPageToken], [ids, 3, undefined]);
  assert.deepEqual(idsOf(await listTasks({}, other.token)), [ids[1]]);
});

test("the official Lit shell, which names no context and adds a part of its own, makes a round", async () => {
  script();
  const headers = { authorization: `Bearer ${(await weft.create()).token}`, "x-a2a-extensions": extension("v0.9") };
  const own = { kind: "data", data: { useStreaming: false }, metadata: { mimeType: "application/json" } };
  await rpc("message/send", user([{ kind: "text", text: "A table" }, own]), headers);
  const clicked = { kind: "data", data: { version: "v0.9", action: click() } };
  const { result } = await rpc("message/send", user([clicked, own]), headers);
  assert.equal(a2ui([result.status])[0].updateDataModel.value, "Booked");
});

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
  const path = `/api/conversations/${contextId}`;
  await weft.api("POST", `${path}/edits`, { edits: [{ surfaceId: "main", path: "/name", value: "Later" }] });
  assert.deepEqual([await rpc("SendMessage", request), llm.requests.length], [first, asked]);
  assert.equal((await weft.api("GET", path)).body.messages[0].createSurface.dataModel.name, "Later");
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

test("a task can be left running, joined as it is by then, and cancelled", async () => {
  llm.replies.push({ text: FORM, ending: "hang" });
  const request = { ...user([{ text: "A table" }]), configuration: { returnImmediately: true } };
  const { id } = (await rpc("SendMessage", request)).result.task;
  const working = await until(async () => {
    const { status } = (await rpc("GetTask", { id })).result;
    return JSON.stringify(status).includes("Not booked") && status;
  });
  assert.equal(working.state, "TASK_STATE_WORKING");
  const subscribe = () => client.resubscribeTask(SubscribeToTaskRequest.fromJSON({ id }), bearing());
  const following = subscribe();
  const { task } = StreamResponse.toJSON((await following.next()).value as StreamResponse) as Loose;
  assert.deepEqual(a2ui([task.status]), a2ui([working]));
  assert.match(task.artifacts[0].parts[0].text, /Here is the form/);
  assert.equal((await rpc("CancelTask", { id })).result.status.state, "TASK_STATE_CANCELED");
  const rest = [];
  for await (const item of following) rest.push(StreamResponse.toJSON(item));
  assert.match(JSON.stringify(rest), /^(?!.*createSurface).*"append":true,"lastChunk":true.*TASK_STATE_CANCELED/s);
  await assert.rejects(subscribe().next(), /this task is over/);
  assert.equal((await rpc("SubscribeToTask", { id })).error.code, -32004);
  assert.match(await rpc("tasks/resubscribe", { id }), /createSurface.*status-update.*canceled/s);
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
    [-32001, "CancelTask", { id: `${contextId}.99999` }],
    [-32001, "SendMessage", user([{ text: "Hi" }], { taskId: `${contextId}.2` })],
    [-32003, "SendMessage", { ...user([{ text: "Hi" }]), configuration: { taskPushNotificationConfig: {} } }],
    [-32004, "GetExtendedAgentCard", {}],
    [-32004, "SendMessage", user([{ text: "Hi" }], { taskId: `${contextId}.1` })],
    [-32602, "message/send", user([{ text: "Hi" }], { taskId: `${contextId}.1` })],
    [-32602, "ListTasks", { pageToken: "3" }],
    [-32602, "ListTasks", { statusTimestampAfter: "yesterday" }],
    [-32005, "SendMessage", user([{ data: {}, mediaType: "application/geo+json" }])],
    [-32602, "ListTasks", { contextId, pageSize: 101 }],
    [-32602, "SendMessage", user([{ text: "Hi" }], { taskId: `${contextId}.1`, contextId: "another" })],
    [-32602, "SendMessage", user([{ text: "Hi", metadata }])],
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
  assert.equal((await rpc("GetTask", { id: "nothing" })).error.data[0].reason, "TASK_NOT_FOUND");
  assert.equal((await post("SendMessage", user([{ text: "x".repeat(1 << 20) }]))).status, 413);
});

test("a stream of either protocol ends when its token expires", async () => {
  const streams = [
    ["/a2a", () => ({ jsonrpc: "2.0", id: 1, method: "SendStreamingMessage", params: user([{ text: "Hi" }]) })],
    ["/ag-ui", (threadId: string) => ({ threadId, runId: "1", messages: [{ role: "user", content: "Hi" }] })],
  ] as const;
  for (const [route, request] of streams) {
    const { id, path } = await weft.create();
    const { token } = (await weft.api("POST", `${path}/tokens`, { seconds: 2 })).body;
    llm.replies.push({ text: FORM, ending: "hang" });
    assert.match((await weft.api("POST", route, request(id), { authorization: `Bearer ${token}` })).body, /main/);
  }
});
