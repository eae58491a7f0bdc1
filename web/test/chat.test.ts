// The playground's chat against the real server, with a scripted model behind it.

import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { text } from "node:stream/consumers";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { violations } from "./support/axe.ts";
import { launch, serve, site } from "./support/browser.ts";

const FORM = `Here is **your** form.
<a2ui>
root = Card(Column([status, name, pin, go]))
status = Badge("Draft")
name = TextField("Name", $/name)
pin = TextField("PIN", $/pin, variant="obscured")
go = Button(Text("Save"), "primary", Event("save", {name: $/name}))
</a2ui>
Press Save when done.`;
const SAVED = `<a2ui>\nsurface("main")\nstatus = Badge("Saved", "success")\n</a2ui>`;

const replies = [FORM, SAVED, `Still here.\n${SAVED.replace("Saved", "Kept")}`];
const asked: string[] = [];
const model = await serve(site, {
  "/v1/chat/completions": async (request, response) => {
    asked.push(await text(request));
    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (choice: object) => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    for (const content of replies.shift()?.match(/.{1,24}/gs) ?? []) send({ delta: { content } });
    send({ delta: {}, finish_reason: "stop" });
    response.end("data: [DONE]\n\n");
  },
});
const MODEL = ["--model", "llamacpp/scripted", "--base-url", `${model.url}/v1`];

const folder = mkdtempSync(`${tmpdir()}/weft-chat-`);
let server: ChildProcess | undefined;

async function stopServer() {
  if (server?.kill("SIGKILL")) await once(server, "exit");
}

async function startServer(port: string, ...more: string[]): Promise<URL> {
  await stopServer();
  const binary = fileURLToPath(new URL("../../target/debug/weft", import.meta.url));
  const args = ["serve", "--port", port, "--data-dir", folder, "--catalog", "extended", ...more];
  const started = spawn(binary, args, { cwd: folder, stdio: ["ignore", "pipe", "ignore"] });
  server = started;
  const [printed] = await once(started.stdout, "data");
  return new URL(/http\S+/.exec(String(printed))?.[0] ?? "");
}

const [browser, address] = await Promise.all([launch(), startServer("0")]);
const page = await browser.newPage({ reducedMotion: "reduce" });
const posted: string[] = [];
page.on("request", (request) => posted.push(request.postData() ?? ""));
// The page comes from this build, which may be newer than the one in the binary.
await page.route(/^http:\/\/[^/]+\/(?!api\/)/, (route) =>
  route.fulfill({ path: site + new URL(route.request().url()).pathname.replace(/\/$/, "/index.html") }),
);
after(async () => {
  await Promise.all([browser.close(), stopServer()]);
  model.close();
  rmSync(folder, { recursive: true });
});

async function say(words: string) {
  await page.getByRole("textbox", { name: "Message" }).fill(words);
  await page.keyboard.press("Enter");
}

test("without a token or a model, the chat says what is missing", async () => {
  await page.goto(address.origin);
  await page.getByText("The chat needs the server's token").waitFor();
  await page.goto(address.href);
  await page.getByText("Add a model to chat").waitFor();
  assert.equal(page.url(), `${address.origin}/#chat`);
  assert.deepEqual(await violations(page), []);
});

test("a reply's screen stands inside its prose, and a press changes it in place", async () => {
  await startServer(address.port, ...MODEL);
  await page.reload();
  await say("A <b>form</b> please");
  await page.getByText("Press Save when done.").waitFor();
  const parts = await page.locator(".transcript > *").evaluateAll((all) => all.map((part) => part.className));
  assert.deepEqual(parts, ["bubble", "prose", "screen", "prose"]);
  assert.equal(await page.locator(".bubble").textContent(), "A <b>form</b> please");
  await page.getByLabel("PIN").fill("hush-hush");
  await page.getByLabel("Name").fill("Kit");
  await page.getByRole("button", { name: "Save" }).click();
  await page.getByText("Saved").waitFor();
  assert.equal(await page.locator(".screen").count(), 1);
  assert.match(asked[1] ?? "", /Kit/);
  assert.doesNotMatch(posted.join(), /hush-hush/);
  await page.emulateMedia({ colorScheme: "dark" });
  await page.locator("html[data-theme=dark]").waitFor();
  assert.deepEqual(await violations(page), []);
});

test("a reload restores the conversation and what was typed", async () => {
  await Promise.all([page.waitForResponse(/edits$/), page.getByLabel("Name").fill("Kit, later")]);
  await page.reload();
  await page.getByText("Saved").waitFor();
  await page.waitForFunction(`document.querySelector(".screen").getData("main", "/name") === "Kit, later"`);
  assert.equal(await page.getByLabel("PIN").inputValue(), "");
  assert.equal(asked.length, 2);
});

test("the stream resumes after a restart, repeats nothing, and brings a changed screen down", async () => {
  await stopServer();
  await page.getByText("Reconnecting…").waitFor();
  await startServer(address.port, ...MODEL);
  await say("Hello?");
  await page.getByText("Still here.").waitFor();
  assert.deepEqual(await page.locator(".bubble").allTextContents(), ["A <b>form</b> please", "Hello?"]);
  await page.locator(".transcript > :last-child").getByText("Kept").waitFor();
});
