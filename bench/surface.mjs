// The surface alone, as WebAssembly in Node, beside the headless part of @a2ui/web_core 0.18.0. No DOM and no layout.
// Needs scripts/build-web. Times are the best of several runs, and include the JSON that crosses the boundary.

import { execSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { tsImport } from "../web/node_modules/tsx/dist/esm/api/index.mjs";

const peers = fileURLToPath(new URL("../.tools/bench-surface", import.meta.url));
mkdirSync(peers, { recursive: true });
execSync("npm install --silent --legacy-peer-deps --prefix . @a2ui/web_core@0.18.0", { cwd: peers, stdio: "inherit" });
writeFileSync(`${peers}/peer.mjs`, 'export * from "@a2ui/web_core/v1_0";');
const { MessageProcessor, NodeResolver, basicCatalog } = await import(`${peers}/peer.mjs`);
const { Engine, load } = await tsImport("../web/src/engine.ts", import.meta.url);
await load(readFileSync(new URL("../web/generated/engine_bg.wasm", import.meta.url)));

function weft() {
  const engine = new Engine(({ diagnostics }) => {
    if (diagnostics.length > 0) throw new Error(diagnostics[0].message);
  });
  return { apply: (message) => engine.apply(message), dispose: () => engine.dispose() };
}

function official() {
  const processor = new MessageProcessor([basicCatalog]);
  processor.onSurfaceCreated((surface) => new NodeResolver(surface, basicCatalog));
  return { apply: (message) => processor.processMessages([message]), dispose() {} };
}

const message = (key, body) => ({ version: "1.0", [key]: { surfaceId: "s", ...body } });
const create = (components, dataModel) =>
  message("createSurface", { catalogId: basicCatalog.id, components, dataModel });
const text = (id, text) => ({ id, component: "Text", text });
const times = (length, make) => Array.from({ length }, (_, n) => make(n));
const row = (n) => ({ name: `Order ${n}`, state: "Packed" });
const table = (count) =>
  create(
    [
      { id: "root", component: "Column", children: { componentId: "row", path: "/rows" } },
      { id: "row", component: "Row", children: ["name", "state", "go"] },
      text("name", { "@path": "name" }),
      text("state", { "@path": "state" }),
      { id: "go", component: "Button", child: "label", action: { event: { name: "go" } } },
      text("label", "Open"),
    ],
    { rows: times(count, row) },
  );
const set = (path, value) => message("updateDataModel", { path, value });

/** Each gives the messages that are not timed, and those that are. */
const jobs = {
  "mount N rows": (count) => [[], [table(count)]],
  "change 1,000 cells among N rows": (count) => [[table(count)], times(1000, (n) => set(`/rows/${n}/state`, "Sent"))],
  "append N rows, one a message": (count) => [[table(0)], times(count, (n) => set(`/rows/${n}`, row(n)))],
  "stream N components, one a message": (count) => [
    [create([{ id: "root", component: "Column", children: times(count, (n) => `c${n}`) }])],
    times(count, (n) => message("updateComponents", { components: [text(`c${n}`, `Line ${n}`)] })),
  ],
};

function best(runs, start, job, count) {
  const run = () => {
    const [[before, timed], renderer] = [job(count), start()];
    for (const message of before) renderer.apply(message);
    const began = performance.now();
    for (const message of timed) renderer.apply(message);
    const took = performance.now() - began;
    renderer.dispose();
    return took;
  };
  return Math.min(...times(runs, run));
}

const round = (number) => Number(number.toPrecision(3));
const rows = Object.entries(jobs).map(([name, job]) => {
  const [small, large, peer] = [best(12, weft, job, 1000), best(3, weft, job, 10_000), best(2, official, job, 1000)];
  const cells = {
    "Weft, N=1,000 (ms)": small,
    "official (ms)": peer,
    faster: peer / small,
    "Weft, N=10,000 (ms)": large,
  };
  return [name, Object.fromEntries(Object.entries(cells).map(([key, value]) => [key, round(value)]))];
});
console.table(Object.fromEntries(rows));
