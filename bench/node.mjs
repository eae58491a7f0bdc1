// weft-ui/compiler beside OpenUI's parser, from text to JavaScript objects. Needs `npm run build` in web/.
// Each time is the best of several runs.

import { Compiler } from "../web/dist/compiler-node.js";
import { best, chunksOf, openui, screen } from "./screens.mjs";

const [peer, setup, rows] = [await openui(), new Compiler(), {}];

function weft(chunks, last) {
  const compiler = new Compiler(setup);
  const events = [];
  for (const chunk of chunks) events.push(...compiler.push(chunk));
  events.push(...compiler.finish(last));
  compiler.dispose();
  if (events.length === 0 || events.some((event) => !event.message)) throw new Error("it did not compile cleanly");
}

function compare(name, ours, theirs) {
  const [weftTime, peerTime] = [best(ours), best(theirs)];
  const ratio = Number((peerTime / weftTime).toFixed(1));
  rows[name] = { "Weft µs": Math.round(weftTime), "lang-core 1.1.1 µs": Math.round(peerTime), ratio };
}

for (const kilobytes of [1, 40]) {
  const { express, openui: text } = screen(kilobytes * 1000);
  const [ours, theirs] = [chunksOf(express, 16), chunksOf(text, 16)];
  compare(
    `${kilobytes} KB whole`,
    () => weft([], express),
    () => peer.whole(text),
  );
  compare(
    `${kilobytes} KB in 16-byte chunks`,
    () => weft(ours, ""),
    () => peer.chunked(theirs),
  );
}
console.table(rows);
