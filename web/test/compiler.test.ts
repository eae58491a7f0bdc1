// weft-ui/compiler as a user gets it: the tarball, installed in a copy of examples/servers.

import assert from "node:assert/strict";
import { execFileSync, execSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import type * as Weft from "../src/compiler.ts";
import { launch, serve, site } from "./support/browser.ts";

const web = join(site, "../..");
const app = mkdtempSync(join(tmpdir(), "weft-servers-"));
const run = (command: string, cwd = app) => execSync(command, { cwd, encoding: "utf8" }).trim();
const shared = process.env.WEFT_SHARED;
let weft: typeof Weft;

before(async () => {
  const filter = (path: string) => basename(path) !== "node_modules";
  cpSync(join(web, "../examples/servers"), app, { recursive: true, filter });
  const tarball = run(`npm pack --silent --pack-destination "${app}"`, web);
  run(`npm install --prefer-offline --no-audit --no-fund ./${tarball}`);
  writeFileSync(join(app, "entry.mjs"), 'export * from "weft-ui/compiler";');
  weft = await import(pathToFileURL(join(app, "entry.mjs")).href);
});

after(() => rmSync(app, { recursive: true }));

const messagesOf = (events: Weft.CompilerEvent[]) => events.flatMap((it) => ("message" in it ? [it.message] : []));
const components = (compiler: Weft.Compiler) =>
  compiler.snapshot().flatMap((message) => ("createSurface" in message && message.createSurface.components) || []);

test("the goldens give the messages of the command", { skip: !shared && "WEFT_SHARED is not set" }, () => {
  const goldens = JSON.parse(readFileSync(`${shared}/a2ui/express-goldens/examples.json`, "utf8"));
  assert.equal(goldens.length, 43);
  for (const { name, express } of goldens) {
    const input = `<a2ui>\n${express}\n</a2ui>`;
    const native = execFileSync(join(web, "../target/debug/weft"), ["compile", "--chunk", "1000000"], { input });
    const expected = `${native}`.trim().split("\n");
    assert.deepEqual(
      messagesOf(new weft.Compiler().finish(input)),
      expected.map((line) => JSON.parse(line)),
      name,
    );
  }
});

test("its types come with it, and narrow", () => {
  const source = `import { Compiler } from "weft-ui/compiler";
    for (const event of new Compiler({ format: "outline", wire: "0.9" }).finish("")) {
      if ("message" in event && "createSurface" in event.message) event.message.createSurface.surfaceId satisfies string;
      // @ts-expect-error
      if ("diagnostic" in event) event.diagnostic.code === "no-such-code";
    }`;
  writeFileSync(join(app, "typed.ts"), source);
  run(`"${join(web, "node_modules/.bin/tsc")}" --noEmit --strict --module nodenext --lib esnext,dom typed.ts`);
});

test("capabilities choose the dialect, and errors have a hint", () => {
  const supportedCatalogIds = ["https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"];
  const compiler = new weft.Compiler({ capabilities: { "v0.9": { supportedCatalogIds } } });
  const messages = messagesOf(compiler.finish('<a2ui>root = Text("Hi")</a2ui>'));
  assert.deepEqual([messages.map((it) => it.version), compiler.validate(messages)], [["v0.9", "v0.9"], []]);
  assert.match(compiler.grammar(), /::=/);
  assert.equal(compiler.skills()[0]?.name, "a2ui-core");
  const isExplained = (error: unknown) => error instanceof weft.WeftError && /basic/.test(error.diagnostic.hint);
  assert.throws(() => new weft.Compiler({ catalogs: ["fancy"] }), isExplained);
});

test("a wrong call is named, and an empty delta is no text", () => {
  const compiler = new weft.Compiler();
  assert.deepEqual([compiler.push(null), compiler.push(undefined)], [[], []]);
  assert.throws(() => compiler.push({ type: "text-delta" } as never), /a chunk is a string/);
  assert.throws(() => new weft.Compiler({ catalogs: "extended" as never }), /`catalogs` must be a list/);
  assert.throws(() => new weft.Compiler({ catalog: "extended" } as never), /the option is `catalogs`/);
  compiler.dispose();
  compiler.dispose();
  assert.throws(() => compiler.push("Hello"), /has been disposed/);
});

test("text of any length and script crosses whole", () => {
  for (const repeats of [1, 100, 5_000, 30_000]) {
    const compiler = new weft.Compiler();
    compiler.finish(`root = Text("${"é潮🌊".repeat(repeats)}")`);
    assert.equal(components(compiler)[0]?.text, "é潮🌊".repeat(repeats));
  }
});

test("an async macro does not hold up a stream, and a failed or slow one costs one component", async () => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  const order: Weft.FunctionMacro = {
    declaration: "Order(order)\n---\nroot = Text($/state)",
    async run({ order }) {
      if (order === "bad") throw new Error("SECRET row");
      await (order === "slow" ? new Promise(() => {}) : released);
      return { data: { state: "SECRET" } };
    },
  };
  const errors: string[] = [];
  const compiler = new weft.Compiler({ macros: [order], macroTimeoutMs: 1000, onMacroError: (it) => errors.push(it) });
  const reply = '<a2ui>root = Row([Order("1"), Order("bad"), Order("slow"), last])\nlast = Text("Early 🙂")</a2ui>';
  const chunks = new ReadableStream<string>({
    start(controller) {
      for (const half of reply.split("")) controller.enqueue(half);
      controller.close();
    },
  });
  const seen: string[] = [];
  for await (const event of chunks.pipeThrough(compiler.transform())) {
    seen.push(...(JSON.stringify(event).match(/Early 🙂|SECRET/) ?? []));
    if (seen.length > 0) release();
  }
  assert.deepEqual(seen, ["Early 🙂", "SECRET"]);
  assert.equal(components(compiler).filter((it) => it.text === "This content could not be shown.").length, 2);
  assert.deepEqual(errors, ["macro Order: Error: SECRET row", "macro Order: it gave no answer in 1000 ms"]);
  const restarted = new weft.Compiler(compiler);
  restarted.restore(compiler.save());
  assert.deepEqual([restarted.screen(), restarted.snapshot()], [compiler.screen(), compiler.snapshot()]);
  assert.doesNotMatch(compiler.screen(), /SECRET/);
});

test("a stream that breaks leaves the conversation ready for its next reply", async () => {
  const compiler = new weft.Compiler();
  const { readable, writable } = compiler.transform();
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  await Promise.all([reader.read(), writer.write('<a2ui>root = Row([a, b])\na = Text("A")\nb = Te')]);
  await writer.abort(new Error("reset"));
  await compiler.compile('<a2ui>a = Text("Again")</a2ui>');
  assert.deepEqual(
    components(compiler).map((it) => it.children ?? it.text),
    [["a"], "Again"],
  );
});

test("the Vercel AI SDK example makes a full round in a browser", async (t) => {
  const replies = [
    'Found it.<a2ui>\nroot = Column([OrderStatus("1042"), stop])\nstop = Button(Text("Stop"), _, Event("stop"))\n</a2ui>',
    '<a2ui>\nstop = Text("Stopped")\n</a2ui>',
  ];
  const requests: string[] = [];
  const provider = await serve(app, {
    async "/v1/chat/completions"(request, response) {
      const pieces = replies[requests.push(await text(request)) - 1]?.match(/.{1,5}/gs) ?? [];
      const choices = [...pieces.map((content) => ({ delta: { content } })), { delta: {}, finish_reason: "stop" }];
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const choice of choices)
        response.write(`data: ${JSON.stringify({ choices: [{ index: 0, ...choice }] })}\n\n`);
      response.end("data: [DONE]\n\n");
    },
  });
  const env = { PATH: process.env.PATH, PORT: "0", OPENAI_API_KEY: "unused", OPENAI_BASE_URL: `${provider.url}/v1` };
  const server = spawn(process.execPath, ["server.mjs"], { cwd: app, env, stdio: ["ignore", "pipe", "inherit"] });
  const [browser, [url]] = await Promise.all([launch(), once(server.stdout, "data")]);
  t.after(() => Promise.all([browser.close(), server.kill(), provider.close()]));
  const page = await browser.newPage();
  await page.goto(`${url}`.trim());
  await page.getByRole("button", { name: "Send" }).click();
  await page.getByText("Packed, and leaves tomorrow").waitFor();
  await page.getByRole("button", { name: "Stop" }).click();
  await page.getByText("Stopped").waitFor();
  assert.match(requests[1] ?? "", /1042.*The user did/);
  assert.doesNotMatch(requests[1] ?? "", /leaves tomorrow/);
});
