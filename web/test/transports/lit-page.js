// The official Lit renderer as an A2A 0.3 client. It is bundled with the web_core that it depends on.

import { basicCatalog } from "@a2ui/lit/v0_9";
import { MessageProcessor } from "@a2ui/web_core/v0_9";
import { createParser } from "eventsource-parser";

const settings = new URLSearchParams(location.hash.slice(1));
const processor = new MessageProcessor([basicCatalog], (action) => send({ data: { version: "v0.9", action } }));
processor.onSurfaceCreated((surface) => {
  document.body.append(Object.assign(document.createElement("a2ui-surface"), { surface }));
});

async function send(part) {
  const metadata = { a2uiClientCapabilities: processor.getRendererCapabilities({ versions: ["v0.9"] }) };
  const message = { messageId: crypto.randomUUID(), role: "user", parts: [part], metadata };
  const response = await fetch(`${settings.get("weft")}/a2a`, {
    method: "POST",
    headers: { authorization: `Bearer ${settings.get("token")}` },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "message/stream", params: { message } }),
  });
  const parser = createParser({
    onEvent: ({ data }) =>
      processor.processMessages(JSON.parse(data).result.status?.message?.parts.map((it) => it.data) ?? []),
  });
  for await (const chunk of response.body.pipeThrough(new TextDecoderStream())) parser.feed(chunk);
}

send({ text: "A table" });
