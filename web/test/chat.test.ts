// The playground's chat against the real server, with a scripted model behind it.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { violations } from "./support/axe.ts";
import { launch, site } from "./support/browser.ts";
import { model } from "./support/model.ts";
import { folder, serve, stop } from "./support/weft.ts";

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

const [browser, scripted, home] = [await launch(), await model(), folder()];
scripted.replies.push({ text: FORM }, { text: SAVED }, { text: `Still here.\n${SAVED.replace("Saved", "Kept")}` });
let weft = await serve([], home);

async function restartWithModel() {
  await stop(weft.child);
  weft = await serve(["--port", new URL(weft.url).port, "--catalog", "extended", ...scripted.args], home);
}

const page = await browser.newPage({ reducedMotion: "reduce" });
const posted: string[] = [];
page.on("request", (request) => posted.push(request.postData() ?? ""));
// The page comes from this build, which may be newer than the one in the binary.
await page.route(/^http:\/\/[^/]+\/(?!api\/)/, (route) =>
  route.fulfill({ path: site + new URL(route.request().url()).pathname.replace(/\/$/, "/index.html") }),
);
after(() => browser.close());

async function say(words: string) {
  await page.getByRole("textbox", { name: "Message" }).fill(words);
  await page.keyboard.press("Enter");
}

test("without a token or a model, the chat says what is missing", async () => {
  await page.goto(weft.url);
  await page.getByText("The chat needs the server's token").waitFor();
  await page.goto(weft.printed);
  await page.getByText("Add a model to chat").waitFor();
  assert.equal(page.url(), `${weft.url}/#chat`);
  assert.deepEqual(await violations(page), []);
});

test("a reply's screen stands inside its prose, and a press changes it in place", async () => {
  await restartWithModel();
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
  assert.match(JSON.stringify(scripted.heard()), /Kit/);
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
  assert.equal(scripted.requests.length, 2);
});

test("the stream resumes after a restart, repeats nothing, and brings a changed screen down", async () => {
  await stop(weft.child);
  await page.getByText("Reconnecting…").waitFor();
  await restartWithModel();
  await say("Hello?");
  await page.getByText("Still here.").waitFor();
  assert.deepEqual(await page.locator(".bubble").allTextContents(), ["A <b>form</b> please", "Hello?"]);
  await page.locator(".transcript > :last-child").getByText("Kept").waitFor();
});
