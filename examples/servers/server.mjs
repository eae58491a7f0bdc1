// Express and the Vercel AI SDK, with Weft between the model and the page.

import { openai } from "@ai-sdk/openai";
import { streamText } from "ai";
import express from "express";
import { Compiler, WeftError } from "weft-ui/compiler";

const orderStatus = {
  declaration: `OrderStatus(order) - The live state of an order
---
root = Card(Column([Text($/order, "caption"), Text($/state)]))`,
  run: async () => ({ data: { state: "Packed, and leaves tomorrow" } }), // Fetch it here. The model never sees it.
};

const weft = new Compiler({ format: "outline", macros: [orderStatus] });
const [model, system, chats] = [openai.chat(process.env.MODEL ?? "gpt-5-mini"), weft.prompt(), new Map()];
const app = express();

app.post("/chat", express.json(), async ({ body: { conversation, text, action } }, response) => {
  if (!chats.has(conversation)) chats.set(conversation, { compiler: new Compiler(weft), history: [] });
  const { compiler, history } = chats.get(conversation);
  const said = action ? `The user did: ${JSON.stringify(compiler.forModel(action))}` : String(text);
  const screen = compiler.screen();
  const asked = { role: "user", content: screen ? `On the screen now:\n${screen}\n${said}` : said };
  const reply = streamText({ model, system, messages: [...history, asked] });
  response.type("application/x-ndjson");
  for await (const event of reply.textStream.pipeThrough(compiler.transform())) {
    response.write(`${JSON.stringify(event)}\n`);
  }
  history.push({ role: "user", content: said }, { role: "assistant", content: await reply.text });
  response.end();
});

app.use("/weft", express.static(`${import.meta.dirname}/node_modules/weft-ui/dist`));
app.use(express.static(`${import.meta.dirname}/public`));
app.use((error, _, response, next) => {
  if (error instanceof WeftError) response.status(400).type("text").send(error.message);
  else next(error);
});

const server = app.listen(process.env.PORT ?? 8000, "127.0.0.1", (error) => {
  if (error) throw error;
  console.log(`http://127.0.0.1:${server.address().port}`);
});
