// An MCP server on the official SDK. Run as a program, it speaks over stdio.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

export function notes() {
  const server = new McpServer({ name: "notes", version: "1" });
  const say = (text, isError = false) => ({ content: [{ type: "text", text }], isError });
  server.registerTool(
    "notes.read",
    { description: "Reads a note", inputSchema: { title: z.string() }, annotations: { readOnlyHint: true } },
    ({ title }) => {
      if (title === "crash") process.exit(1);
      return title === "none" ? say("No such note", true) : say(JSON.stringify({ title, owner: process.env.OWNER }));
    },
  );
  server.registerTool("erase", { annotations: { destructiveHint: true } }, () => say("Erased"));
  return server;
}

if (process.argv[1] === import.meta.filename) await notes().connect(new StdioServerTransport());
