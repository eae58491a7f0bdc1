// Ten minutes of turns, edits and actions over SSE, WebSocket, A2A and AG-UI, with connections dropped at random and
// resumed. It fails if any client's record differs from the log, if a request ran twice or never, or if the server's
// memory or open files grow. `WEFT_SOAK_SECONDS` sets another length.

import assert from "node:assert/strict";
import { on } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { events, median, replay, require, start, TOKEN } from "./support/server.mjs";

const WebSocket = require("ws");

const SECONDS = Number(process.env.WEFT_SOAK_SECONDS ?? 600);
const USERS = 12;
/** The last fifth may be this much above the middle one, by when the server's caches are full. */
const GROWTH = 1.1;

const weft = await start({ pause: 25 });
const counts = { conversations: 0, turns: 0, actions: 0, "events checked": 0 };
const drops = { sse: 0, socket: 0, post: 0, a2a: 0, "ag-ui": 0 };
const below = (limit) => Math.floor(Math.random() * limit);
const pick = (...choices) => choices[below(choices.length)];
const prose = (list) => list.map((event) => event.text ?? "").join("");
const messages = (list) =>
  list.flatMap(
    ({ messages, message, edit }) => messages ?? message ?? (edit ? { version: "1.0", updateDataModel: edit } : []),
  );

/** Reads what `connect` gives, which is cut at a random time within `ms`. Says whether it got to the end. */
async function risk(kind, ms, connect) {
  const signal = AbortSignal.timeout(below(ms));
  try {
    await connect(signal);
    return true;
  } catch (error) {
    if (!signal.aborted || error instanceof assert.AssertionError) throw error;
    drops[kind]++;
    return false;
  }
}

async function* socket(path, signal, request) {
  const connection = new WebSocket(`${weft.url}${path}&token=${TOKEN}`);
  connection.on("error", () => {}).on("open", () => request && connection.send(JSON.stringify(request)));
  try {
    for await (const [data] of on(connection, "message", { signal })) yield JSON.parse(data);
  } finally {
    connection.terminate();
  }
}

/** Follows a conversation until `isDone`, always resuming after its last event. */
async function watch(path, query, seen, isDone) {
  while (!isDone()) {
    const [kind, after] = [pick("sse", "socket"), seen.at(-1)?.id ?? 0];
    await risk(kind, 1000, async (signal) => {
      const init = { signal, headers: { "last-event-id": after } };
      const stream =
        kind === "sse"
          ? events(await weft.fetch(`${path}/events?${query}`, undefined, init))
          : socket(`${path}/socket?${query}&after=${after}`, signal);
      for await (const event of stream) if (event.id) seen.push(event);
      throw new Error("the server ended a stream");
    });
  }
}

// Each way to send one input, again and again until it is answered. Those that are sent its turn give what they read.
const senders = {
  async http({ path, key, text, action }) {
    const [route, body] = action ? ["actions", { version: "1.0", action }] : ["turns", { text, key }];
    for (let ms = 8; !(await risk("post", ms, (signal) => weft.json(`${path}/${route}`, body, { signal }))); ms *= 2);
  },

  async socket({ path, key, text, action, after }) {
    const request = action ? { ref: 1, action: { version: "1.0", action } } : { ref: 1, turn: { text, key } };
    const send = async (signal) => {
      for await (const frame of socket(`${path}/socket?after=${after}`, signal, request)) {
        if (frame.ref) return assert.equal(frame.error, undefined);
      }
    };
    for (let ms = 16; !(await risk("socket", ms, send)); ms *= 2);
  },

  async a2a({ id, key, text, action, query }) {
    const parts = [action ? { data: [{ version: "1.0", action }] } : { text }];
    const message = { messageId: key, contextId: id, role: "ROLE_USER", parts };
    let [task, items] = [undefined, []];
    const call = (method, params, signal) =>
      weft.fetch(`/a2a?${query}`, { jsonrpc: "2.0", id: 1, method, params }, { signal });
    const read = async (signal) => {
      const [method, params] = task ? ["SubscribeToTask", { id: task }] : ["SendStreamingMessage", { message }];
      items = [];
      const response = await call(method, params, signal);
      if (response.headers.get("content-type") === "application/json") {
        assert.equal((await response.json()).error.code, -32004, "the task ended meanwhile");
        items.push({ task: (await (await call("GetTask", params, signal)).json()).result });
        return;
      }
      for await (const { result } of events(response)) {
        task ??= result.task.id;
        items.push(result);
      }
    };
    for (let ms = 800; !(await risk("a2a", ms, read)); ms *= 2);
    const status = (item) => (item.statusUpdate ?? item.task)?.status;
    assert.equal(status(items.at(-1)).state, "TASK_STATE_COMPLETED");
    const sent = items
      .flatMap((it) => [...(it.task?.artifacts ?? []), it.artifactUpdate?.artifact, status(it)?.message])
      .flatMap((holder) => holder?.parts ?? []);
    return { text: prose(sent), messages: sent.flatMap((part) => part.data ?? []) };
  },

  async agUi({ id, key, text, action, query, after }) {
    const input = action
      ? { forwardedProps: { a2uiAction: { userAction: action } } }
      : { messages: [{ role: "user", content: text }] };
    let items = [];
    const read = async (signal) => {
      items = [];
      const response = await weft.fetch(`/ag-ui?${query}`, { threadId: id, runId: key, ...input }, { signal });
      for await (const event of events(response)) items.push(event);
    };
    for (let ms = 1200; !(await risk("ag-ui", ms, read)); ms *= 2);
    assert.equal(items.at(-1).type, "RUN_FINISHED");
    // An activity's id ends with the event that created its surface. An earlier turn's snapshot is no news.
    const news = items.filter((it) => it.type !== "ACTIVITY_SNAPSHOT" || it.messageId.split("-").at(-1) > after);
    const operations = news.flatMap((it) => it.content?.a2ui_operations ?? it.patch?.map(({ value }) => value) ?? []);
    return { text: items.map((event) => event.delta ?? "").join(""), messages: operations, mayBeCancelled: true };
  },
};

async function converse(deadline) {
  const { id } = await weft.json("/api/conversations", {});
  const [path, query, seen] = [`/api/conversations/${id}`, pick("wire=1.0", "wire=0.9", "wire=0.8"), []];
  let isDone = false;
  const watching = watch(path, query, seen, () => isDone);
  const ends = () => seen.filter((event) => event.end);
  const length = below(50) ? 1 + below(6) : 100;
  for (let turn = 0; turn < length && performance.now() < deadline; turn++) {
    const last = ends().at(-1);
    const ask = { id, path, query, key: `key-${turn}`, after: last?.id ?? 0 };
    if (last?.end.status === "done" && below(2)) {
      const { surfaceId } = (await weft.json(path)).messages.at(-1).createSurface;
      const name = `Guest ${turn}`;
      await weft.fetch(`${path}/edits`, { edits: [{ surfaceId, path: "/name", value: name }] });
      const timestamp = new Date().toISOString();
      ask.action = { name: "book", surfaceId, sourceComponentId: "book", timestamp, context: { name } };
      counts.actions++;
    } else ask.text = `A table, please (${turn})`;
    const read = await pick(...Object.values(senders))(ask);
    while (ends().length <= turn) await sleep(25);
    counts.turns++;
    assert.match(ends()[turn].end.status, read?.mayBeCancelled ? /done|cancelled/ : /done/);
    if (read) check(read, seen);
  }
  isDone = true;
  await watching;

  const exported = (await (await weft.fetch(`${path}/export`)).text()).trim().split("\n").slice(1);
  const stored = exported.map((line) => JSON.parse(line)).filter((event) => !event.memo);
  assert.deepEqual(seen, query === "wire=1.0" ? stored : await replay(weft, path, query));
  assert.deepEqual(
    seen.map((event) => event.id),
    stored.map((event) => event.id),
  );
  counts["events checked"] += stored.length;
  counts.conversations++;
  if (!below(4)) await weft.fetch(path, undefined, { method: "DELETE" });
}

/** What A2A or AG-UI gave for the latest turn must be what the watcher saw of it. */
function check(read, seen) {
  const turn = seen.slice(seen.findLastIndex((event) => event.turn));
  assert.equal(read.text.trim(), prose(turn).trim());
  assert.deepEqual(read.messages, messages(turn));
}

setTimeout(() => assert.fail("a turn or a stream never ended"), (SECONDS + 60) * 1000);
const [began, samples] = [performance.now(), []];
const deadline = began + SECONDS * 1000;
setInterval(() => performance.now() < deadline && samples.push(weft.usage()), 1000);
const user = async () => {
  while (performance.now() < deadline) await converse(deadline);
};
await Promise.all(Array.from({ length: USERS }, user));

await sleep(1000);
const metrics = await (await weft.fetch("/metrics")).text();
const metric = (name) => Number(metrics.match(`\nweft_${name} (\\d+)`)?.[1] ?? 0);
const fifths = (key) =>
  [0, 1, 2, 3, 4].map((at) =>
    median(samples.slice((at * samples.length) / 5, ((at + 1) * samples.length) / 5).map((it) => it[key])),
  );
const list = (record) =>
  Object.entries(record)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ");
const [memory, files, seconds] = [fifths("memory"), fifths("files"), (performance.now() - began) / 1000];
const cores = [weft.usage().cpu, (process.cpuUsage().user + process.cpuUsage().system) / 1e6].map((cpu) =>
  (cpu / seconds).toFixed(2),
);
console.log(`${SECONDS} s, ${USERS} users: ${list(counts)}`);
console.log(`  Connections dropped    ${list(drops)}`);
console.log(`  MB, by fifths          ${memory.map((it) => it.toFixed(1)).join(", ")}`);
console.log(`  Open files, by fifths  ${files.join(", ")}`);
console.log(`  Cores                  server ${cores[0]}, clients and model ${cores[1]}`);

const ended = ["done", "cancelled"].map((status) => metric(`turns_total\\{status="${status}"\\}`));
assert.equal(ended[0] + ended[1], counts.turns, "each input runs once");
assert.deepEqual([metric("streams_open"), metric("turns_running")], [0, 0], "nothing is left open");
assert.ok(memory[4] <= memory[2] * GROWTH, "memory stays flat");
assert.ok(files[4] <= files[2] + USERS * 2, "open files stay flat");
console.log("  Nothing was lost, repeated or left open.");
process.exit();
