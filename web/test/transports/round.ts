// The round that every client makes: a request, a streamed form, a click, and an update.

import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { model } from "../support/model.ts";
import { folder, run, serve } from "../support/weft.ts";

export const FORM = `Here is the form.
<a2ui>
root = Column([status, name, book])
status = Text($/status)
name = TextField("Name", $/name)
book = Button(Text("Book"), "primary", Event("book", {name: $/name}))
$/name = ""
$/status = "Not booked"
</a2ui>`;
export const UPDATE = `<a2ui>\n$/status = "Booked"\n</a2ui>`;

export async function booking(args: string[] = [], cwd = folder()) {
  const llm = await model();
  const weft = await serve([...llm.args, "--format", "express", ...args], cwd);
  return {
    llm,
    weft,
    script: () => llm.replies.push({ text: FORM, pause: 5 }, { text: UPDATE }),
    /** The latest message to the model. */
    told: (): string => llm.heard().messages.at(-1).content,
  };
}

export const click = (name = "book") => ({
  name,
  surfaceId: "main",
  sourceComponentId: "book",
  timestamp: new Date().toISOString(),
  context: { name: "Ada" },
});

const near = (path: string) => fileURLToPath(new URL(path, import.meta.url));

/** Runs a script of this folder with one version of the Python SDK. */
export function python(version: string, script: string, args: string[] = []) {
  const PYTHONPATH = execFileSync(near("../../../scripts/tool"), [`a2a-${version}`], { encoding: "utf8" }).trim();
  const child = run("python3", [near(script), ...args], undefined, { PYTHONPATH });
  child.stderr.pipe(process.stderr);
  return child;
}
