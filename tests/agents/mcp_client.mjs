// Talks to F1's MCP server with the official SDK's client, and prints what it got.
// Usage: node mcp_client.mjs NODE_MODULES COMMAND [ARG...]
import { createRequire } from "node:module";

const [modules, command, ...args] = process.argv.slice(2);
const require = createRequire(`${modules}/`);
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
await client.ping();
const { tools } = await client.listTools();
const calls = { find: { query: "checkout" }, usages: { names: ["addToCart", "Basket"] }, editor: {} };
const results = {};
for (const [name, input] of Object.entries(calls)) {
  results[name] = (await client.callTool({ name, arguments: input })).content[0].text;
}
console.log(JSON.stringify({ server: client.getServerVersion().name, tools, results }));
await client.close();
