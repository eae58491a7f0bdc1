// Screens for the compiler benchmarks, and OpenUI's parser set up to read the same ones.

import { execSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/**
 * A list of order cards of about `bytes` bytes, in Express and in OpenUI Lang. The two have the same
 * statements, components and text; OpenUI's button has a string where Express has an event.
 */
export function screen(bytes) {
  const write = (action) => {
    const [names, lines] = [[], []];
    for (let n = 0; lines.join("\n").length + names.join(", ").length < bytes - 150; n++) {
      names.push(`order${n}`);
      lines.push(
        `order${n} = Card(body${n})`,
        `body${n} = Column([title${n}, line${n}, open${n}])`,
        `title${n} = Text("### Order ${4100 + n}: walnut shelf, oiled")`,
        `line${n} = Row([state${n}, price${n}], "spaceBetween")`,
        `state${n} = Text("Packed, leaves the workshop on day ${(n % 28) + 1}", "caption")`,
        `price${n} = Text("${120 + n}.50 EUR")`,
        `open${n} = Button(label${n}, "primary", \0)`,
        `label${n} = Text("Track this order")`,
      );
    }
    return `root = Column([${names.join(", ")}])\n${lines.join("\n").replaceAll("\0", action)}\n`;
  };
  return { express: write('Event("track")'), openui: write('"track"') };
}

/** Installs @openuidev/lang-core, and gives functions that parse a text whole and in chunks. */
export async function openui() {
  const folder = fileURLToPath(new URL("../.tools/bench-openui", import.meta.url));
  mkdirSync(folder, { recursive: true });
  execSync("npm install --silent --ignore-scripts --prefix . @openuidev/lang-core@1.1.1 zod@4", {
    cwd: folder,
    stdio: "inherit",
  });
  writeFileSync(`${folder}/peer.mjs`, 'export * from "@openuidev/lang-core"; export { z } from "zod";');
  const { createLibrary, createParser, createStreamingParser, defineComponent, z } = await import(`${folder}/peer.mjs`);
  const options = (...names) => z.enum(names).optional();
  const props = {
    Text: { text: z.string(), variant: options("caption", "body") },
    Row: { children: z.array(z.any()), justify: options("start", "center", "end", "spaceBetween") },
    Column: { children: z.array(z.any()) },
    Card: { child: z.any() },
    Button: { child: z.any(), variant: options("default", "primary"), action: z.string() },
  };
  const components = Object.entries(props).map(([name, shape]) =>
    defineComponent({ name, props: z.object(shape), description: name, component: null }),
  );
  const schema = createLibrary({ components, root: "Column" }).toJSONSchema();
  const checked = ({ root, meta }) => {
    if (!root || meta.errors.length > 0 || meta.unresolved.length > 0) throw new Error(JSON.stringify(meta));
  };
  const parser = createParser(schema);
  return {
    whole: (text) => checked(parser.parse(text)),
    chunked(chunks) {
      const stream = createStreamingParser(schema);
      for (const chunk of chunks) stream.push(chunk);
      checked(stream.push("", true));
    },
  };
}

export const chunksOf = (text, size) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, n) => text.slice(n * size, (n + 1) * size));

/** The best time of `run` in microseconds, over enough runs for the JIT to settle. */
export function best(run) {
  let [least, runs] = [Number.POSITIVE_INFINITY, 0];
  for (const started = performance.now(); runs < 3 || performance.now() - started < 1500; runs++) {
    const start = performance.now();
    run();
    least = Math.min(least, performance.now() - start);
  }
  return least * 1000;
}
