// An MCP server on the official SDK, with tools of every awkward kind. It speaks over stdio.

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const inputSchema = { type: "object" };
const either = { type: "object", oneOf: [{ properties: { id: {} } }, { properties: { title: {} } }] };
const tools = [
  { name: "blocks", inputSchema: either, annotations: { readOnlyHint: true } },
  { name: `where.${"very.".repeat(20)}long`, inputSchema, annotations: { destructiveHint: false } },
  { name: "write", inputSchema, annotations: { readOnlyHint: false, title: "Write it" } },
  { name: "plain", inputSchema },
  { name: "trusted", inputSchema },
  { name: "refresh", inputSchema, _meta: { ui: { visibility: ["app"] } } },
];
const blocks = [
  { type: "text", text: "For the user", annotations: { audience: ["user"] } },
  { type: "resource", resource: { uri: "notes://a", text: "Embedded" } },
  { type: "resource_link", uri: "notes://b", name: "Linked" },
  { type: "image", data: "AAAA", mimeType: "image/png" },
];
const where = { folder: process.cwd(), variables: Object.keys(process.env).sort() };

const server = new Server({ name: "awkward", version: "1" }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
server.setRequestHandler(CallToolRequestSchema, ({ params: { name } }) =>
  name === "blocks" ? { content: blocks } : { content: [], structuredContent: where },
);
await server.connect(new StdioServerTransport());
