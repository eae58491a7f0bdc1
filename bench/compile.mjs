// The native compiler beside the official Python SDK and OpenUI's parser, and what streaming costs it.
// Each time is the best of several runs. The official examples need WEFT_SHARED.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { best, chunksOf, openui, screen } from "./screens.mjs";

const cwd = fileURLToPath(new URL("..", import.meta.url));
const run = (command, args, input) =>
  execFileSync(command, args, { cwd, input, encoding: "utf8", stdio: ["pipe", "pipe", "inherit"] }).trim();

function weft(...jobs) {
  const args = ["run", "--quiet", "--release", "--package", "weft-ui", "--example", "time_compile"];
  const results = JSON.parse(run("cargo", args, JSON.stringify(jobs.map((job) => ({ format: "express", ...job })))));
  if (results.some((result) => result.diagnostics > 0)) throw new Error("a reply did not compile cleanly");
  return results;
}

const SDK = `
import json, sys, timeit
from a2ui.core.basic_catalog import BasicCatalog
from a2ui.inference_formats.express import ExpressCompiler
replies, compiler = json.load(sys.stdin), ExpressCompiler([BasicCatalog("v1.0")])
print(min(timeit.repeat(lambda: [compiler.compile(reply) for reply in replies], number=1, repeat=5)) * 1e6)
`;

const versus = {};
const compare = (input, peer, theirs, ours) => {
  const [weftTime, peerTime] = [ours.toMessages, theirs].map((time) => Number(time.toFixed(1)));
  versus[input] = {
    "Weft µs": weftTime,
    peer,
    "peer µs": peerTime,
    ratio: Number((theirs / ours.toMessages).toFixed(1)),
  };
};

if (process.env.WEFT_SHARED) {
  const examples = JSON.parse(readFileSync(`${process.env.WEFT_SHARED}/a2ui/express-goldens/examples.json`, "utf8"));
  const replies = examples.map((example) => example.express);
  const sdk = Number(run(`${run("scripts/tool", ["python"])}/python`, ["-c", SDK], JSON.stringify(replies)));
  compare("43 official examples", "a2ui-agent-sdk 0.9.0", sdk, weft({ replies })[0]);
}
const peer = await openui();
for (const kilobytes of [1, 40]) {
  const { express, openui: text } = screen(kilobytes * 1000);
  const [whole, chunked] = weft({ replies: [express] }, { replies: [express], chunk: 16 });
  const chunks = chunksOf(text, 16);
  const name = "@openuidev/lang-core 1.1.1";
  compare(
    `${kilobytes} KB whole`,
    name,
    best(() => peer.whole(text)),
    whole,
  );
  compare(
    `${kilobytes} KB in 16-byte chunks`,
    name,
    best(() => peer.chunked(chunks)),
    chunked,
  );
}
console.log("Compiling and validating, to values in memory");
console.table(versus);

function list(count) {
  const names = Array.from({ length: count - 1 }, (_, n) => `item${n}`);
  const lines = names.map((name, n) => `${name} = Text("Line ${n} of the delivery note")`);
  return `root = Column([${names.join(", ")}])\n${lines.join("\n")}\n`;
}

const inputs = {
  "1,000 components": list(1000),
  "10,000 components": list(10_000),
  "100 KB string": `root = Text("${"Words that keep coming. ".repeat(4200)}")\n`,
};
const streaming = {};
for (const format of (process.env.WEFT_FORMATS ?? "express outline json atom elemental").split(" ")) {
  for (const [name, reply] of Object.entries(inputs)) {
    const [whole, chunked] = weft({ replies: [reply], format }, { replies: [reply], format, chunk: 16 });
    streaming[`${format}, ${name}`] = {
      "whole µs": Math.round(whole.toJson),
      "chunked µs": Math.round(chunked.toJson),
      "time ratio": Number((chunked.toJson / whole.toJson).toFixed(2)),
      "bytes ratio": Number((chunked.bytes / whole.bytes).toFixed(2)),
    };
  }
}
console.log("16-byte chunks against one chunk, to JSON text");
console.table(streaming);
