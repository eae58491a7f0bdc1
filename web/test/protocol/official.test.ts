// What the weft command writes, fed to the official renderer's message processors.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { fileURLToPath } from "node:url";
import { A2uiMessageProcessor } from "@a2ui/web_core/v0_8";
import * as v09 from "@a2ui/web_core/v0_9";
import * as v10 from "@a2ui/web_core/v1_0";
import { needsShared, shared } from "../support/view.ts";

const binary = fileURLToPath(new URL("../../../target/debug/weft", import.meta.url));

function weft(args: string[], input = ""): never[] {
  const lines = execFileSync(binary, args, { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
  return JSON.parse(`[${lines.trim().replaceAll("\n", ",")}]`);
}

function flat({ MessageProcessor, basicCatalog }: typeof v10 | typeof v09, messages: never[], complete: boolean) {
  const validationConfig = complete ? v10.STRICT_VALIDATION : v10.RELAXED_VALIDATION;
  const processor = new MessageProcessor([basicCatalog], undefined, { validationConfig });
  for (const message of messages) processor.processMessages([message]);
  return [...processor.getSurfaces().values()].some((surface) => surface.componentsModel.get("root"));
}

/** Each feeds messages one at a time, throws on a refusal, and says whether there is a root to draw. */
const processors: Record<string, (messages: never[], complete: boolean) => boolean> = {
  "1.0": (messages, complete) => flat(v10, messages, complete),
  "0.9.1": (messages, complete) => flat(v09, messages, complete),
  "0.9": (messages, complete) => flat(v09, messages, complete),
  "0.8": (messages) => {
    const processor = new A2uiMessageProcessor();
    for (const message of messages) processor.processMessages([message]);
    return [...processor.getSurfaces().values()].some((surface) => surface.componentTree);
  },
};

for (const [wire, accepts] of Object.entries(processors)) {
  test(`every 1.0 example, converted, is accepted by the processor of ${wire}`, needsShared, () => {
    const folder = `${shared}/a2ui/schemas/v1_0/catalogs/basic/examples`;
    const names = readdirSync(folder);
    assert.equal(names.length, 43);
    for (const name of names) {
      const messages = weft(["convert", `${folder}/${name}`, "--wire", wire]);
      // The incremental ones leave replaced components behind, which the strict setting refuses in any dialect.
      assert.doesNotThrow(() => assert.ok(accepts(messages, !name.includes("incremental"))), name);
    }
  });

  if (wire === "0.9.1") continue;
  test(`the gallery, streamed and lowered to the basic catalog, is accepted by the processor of ${wire}`, () => {
    const folder = fileURLToPath(new URL("../../playground/gallery", import.meta.url));
    for (const name of readdirSync(folder).filter((name) => name.endsWith(".txt"))) {
      const extended = weft(["compile", `${folder}/${name}`, "--catalog", "extended", "--chunk", "16"]);
      const messages = weft(["convert", "--to-basic", "--wire", wire], JSON.stringify(extended));
      assert.doesNotThrow(() => assert.ok(accepts(messages, false)), name);
    }
  });

  test(`every example, compiled whole and byte by byte, is accepted by the processor of ${wire}`, needsShared, () => {
    const goldens = JSON.parse(readFileSync(`${shared}/a2ui/express-goldens/examples.json`, "utf8"));
    for (const { name, express } of goldens) {
      for (const chunk of ["1000000", "1"]) {
        const messages = weft(["compile", "--wire", wire, "--chunk", chunk], `<a2ui>\n${express}\n</a2ui>`);
        assert.doesNotThrow(
          () => assert.ok(accepts(messages, chunk !== "1" && !name.includes("incremental"))),
          `${name} in chunks of ${chunk}`,
        );
      }
    }
  });
}
