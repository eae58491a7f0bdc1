import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { launch, surface } from "../support/browser.ts";
import { canvas, FORM, pngSize } from "../support/canvas.ts";
import { action, command, folder, type Loose, serve, stop, until } from "../support/weft.ts";

const [weft, browser] = await Promise.all([serve(), launch()]);
after(() => Promise.all([browser.close(), stop(weft.child, "SIGTERM")]));

const lines = (...messages: object[]) => messages.map((message) => `${JSON.stringify(message)}\n`).join("");
const oldText = (id: string, literalString: string) => ({
  surfaceUpdate: { surfaceId: "main", components: [{ id, component: { Text: { text: { literalString } } } }] },
});
const begin = { beginRendering: { surfaceId: "main", root: "top" } };
const hello = surface([{ id: "root", component: "Text", text: "Héllo" }]);

test("push reads every format and dialect without being told, whole or a byte at a time", async () => {
  const cwd = folder({ "hello.jsonl": lines(hello) });
  const made = async (...args: string[]) => (await command([...args, "hello.jsonl"], cwd)).out;
  const replies = ["express", "outline", "json", "atom", "elemental"].map((it) => made("decompile", "--format", it));
  const dialects = ["1.0", "0.9", "0.8"].map((wire) => made("convert", "--wire", wire));
  const bare = ['"Héllo"', 'root = Text("Héllo")', JSON.stringify([hello], null, 2)];
  for (const source of [...(await Promise.all([...replies, ...dialects])), ...bare]) {
    const untidy = Buffer.from(`\ufeff\n${source}\n`.replaceAll("\n", "\r\n"));
    const dripped = new ReadableStream({
      start(stream) {
        for (const byte of untidy) stream.enqueue(Uint8Array.of(byte));
        stream.close();
      },
    });
    for (const body of [source, dripped]) {
      const screen = canvas(weft);
      assert.deepEqual((await screen.push(body)).diagnostics, [], source);
      assert.match(await screen.text(), /^Héllo$/m, source);
    }
  }
});

test("the answer to a push has its diagnostics, with their lines", async () => {
  const screen = canvas(weft);
  const first = async (body: string | object) => (await screen.push(body)).diagnostics[0];
  assert.equal((await first('<ui>\n"Fine"\nGizmo "x"\n</ui>')).line, 3);
  assert.equal((await first(`${lines(hello, hello)}{"version": nope}\n`)).line, 3);
  assert.equal((await first(surface([{ id: "root", component: "Gizmo" }]))).code, "unknown-component");
  assert.equal((await canvas(weft).push("Just some words.")).applied, 0);
  assert.equal((await canvas(weft, "no.dots").push(FORM)).error.code, "invalid");
});

test("0.8 goes on from one push to the next, and afresh after a reset", async () => {
  const screen = canvas(weft);
  await screen.push(lines(oldText("top", "One")));
  await screen.draw(lines(begin));
  await screen.draw(lines(oldText("top", "Two")));
  assert.match(await screen.text(), /Two/);
  await screen.call("reset");
  await screen.draw(lines(oldText("top", "Three"), begin));
  assert.match(await screen.text(), /Three/);
});

test("viewers see a push as it streams, share what is typed, and keep it through an edit", async () => {
  const screen = canvas(weft);
  const [one, two] = await Promise.all([screen.open(browser), screen.open(browser)]);
  await one.getByText("Nothing here yet").waitFor();
  const { readable, writable } = new TransformStream<Uint8Array>();
  const [writer, pushed] = [writable.getWriter(), screen.push(readable)];
  await writer.write(Buffer.from(FORM.replace("</ui>", ' "More"\n')));
  await one.getByLabel("Name").fill("Ada");
  await one.getByLabel("Pin").fill("4711");
  await one.getByRole("button", { name: "Order" }).click();
  // The push is still open, and the user is not kept waiting for its end.
  const { action: ordered } = await screen.call("wait");
  assert.deepEqual([ordered.name, ordered.context], ["order", { name: "Ada" }]);
  await writer.write(Buffer.from("</ui>"));
  await writer.close();
  assert.deepEqual((await pushed).diagnostics, []);

  await screen.draw('#title "## Dinner"');
  await two.getByRole("heading", { name: "Dinner" }).waitFor();
  assert.deepEqual(
    [await one.getByLabel("Name").inputValue(), await two.getByLabel("Name").inputValue()],
    ["Ada", "Ada"],
  );
  assert.match(await screen.text(), /Ada/);
  assert.doesNotMatch((await weft.api("GET", `/api/conversations/canvas-${screen.name}/export`)).body, /"4711"/);

  await screen.draw('<ui>\nsurface aside\n"Aside"\n</ui>');
  assert.deepEqual(await screen.call("reset", { surface: "main" }), { deleted: ["main"], surfaces: ["aside"] });
  await screen.call("reset");
  await two.getByText("Nothing here yet").waitFor();
  await Promise.all([one.close(), two.close()]);
});

test("each action goes to one waiter, in order, and all of it survives kill -9", async () => {
  const first = await serve();
  let screen = canvas(first, "kept");
  await screen.draw(FORM);
  const order = (name: string) => screen.call("receive", { message: action("order", "go", { name }) });
  const names = (answers: Loose[]) => answers.map((answer) => answer.action?.context.name);
  const waits = [screen.call("wait"), screen.call("wait")];
  for (const name of ["A", "B", "C", "D"]) await order(name);
  assert.deepEqual(names(await Promise.all(waits)).sort(), ["A", "B"]);
  const page = await screen.open(browser);

  await stop(first.child);
  screen = canvas(await serve(["--port", new URL(first.url).port], first.cwd), "kept");
  const next = (more = {}) => screen.call("wait", { seconds: 0, ...more });
  const rest = [await next(), await next(), await next()];
  assert.deepEqual(names([...rest, await next({ after: rest[0].id })]), ["C", "D", undefined, "D"]);
  await screen.draw('#title "## Back"');
  await page.getByRole("heading", { name: "Back" }).waitFor();
  assert.equal(await page.getByLabel("Name").inputValue(), "D");
  await page.close();
});

test("a viewer's token only watches and answers, and eval is off by default", async () => {
  const screen = canvas(weft);
  const token = new URL((await screen.push(FORM)).url).hash.replace("#token=", "");
  const status = async (method: string, path: string, bearer = token) =>
    (await weft.api(method, path, undefined, { authorization: `Bearer ${bearer}` })).status;
  const own = `/api/canvases/${screen.name}`;
  assert.equal(await status("GET", own), 200);
  const closed = ["push", "reset", "eval", "snapshot", "wait"].map((it) => ["POST", `${own}/${it}`] as const);
  for (const [method, path] of [
    ...closed,
    ["GET", "/api/canvases/other"],
    ["GET", "/api/canvases"],
    ["POST", "/mcp"],
  ]) {
    assert.deepEqual([await status(method, path), await status(method, path, "x")], [403, 401], path);
  }
  assert.match((await screen.call("eval", { code: "1" })).error.message, /--allow-eval/);
  assert.equal((await screen.push('<ui>\nMcpApp "<p>Hi</p>"\n</ui>')).diagnostics[0].code, "unknown-component");
});

test("a snapshot has the width and theme that were asked for, and what was typed", async () => {
  const screen = canvas(weft);
  await screen.draw(FORM);
  const shot = (framing = {}) => screen.call("snapshot", { width: 390, ...framing });
  const blank = await shot();
  assert.deepEqual([pngSize(blank.image), blank.faults], [[390, blank.height], []]);
  assert.equal((await shot()).image, blank.image);
  assert.notEqual((await shot({ theme: "dark" })).image, blank.image);
  await screen.call("edit", { edits: [{ surfaceId: "main", path: "/name", value: "Ada" }] });
  assert.notEqual((await shot()).image, blank.image);
  assert.match((await shot({ as: "jpeg" })).image, /^\/9j\//);
  assert.equal((await shot({ width: 5 })).error.code, "invalid");
  assert.equal((await shot({ surface: "other" })).error.code, "not-found");
});

test("the command line drives a canvas, and renders without a server", async () => {
  const cwd = folder({ "form.txt": FORM, "bad.txt": "Just some words." });
  const run = (...args: string[]) => command(["canvas", ...args, "--url", weft.printed], cwd);
  const pushed = await run("push", "form.txt");
  assert.match(pushed.out, /^http:\S+\/canvas\/main#token=canvas-main\./);
  assert.deepEqual([(await run("push", "bad.txt")).code, (await run("push", "none.txt")).code], [1, 2]);
  assert.equal((await run("wait", "--seconds", "0")).code, 1);
  await canvas(weft, "main").call("receive", { message: action("order", "go") });
  assert.equal(JSON.parse((await run("wait")).out).name, "order");
  assert.match((await run("snapshot")).out, /Lunch/);
  await run("snapshot", "--as", "png", "-o", "live.png", "--width", "400");
  const render = ["render", "form.txt", "--catalog", "extended", "--as", "png", "--width", "400", "-o", "alone.png"];
  assert.deepEqual(await command(render, cwd), { code: 0, out: "", err: "" });
  assert.deepEqual(readFileSync(join(cwd, "alone.png")), readFileSync(join(cwd, "live.png")));
  assert.match((await command(render, cwd, { PATH: cwd })).err, /no Chromium on the PATH/);
  writeFileSync(join(cwd, "form.txt"), '<ui>\nTextField "" $name\n</ui>');
  await run("push", "form.txt");
  assert.match((await run("snapshot", "-o", "live.png")).err, /^missing-label: main#/);
  await run("reset");
  await until(async () => (await run("snapshot")).out === "");
});
