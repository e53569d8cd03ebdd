// The manual's example, run by the official TypeScript SDK's client in the app's folder.
// Usage: node client.js PORTHOLE URL
import assert from "node:assert/strict";
import { readFile, writeFile } from "node:fs/promises";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [porthole, url] = process.argv.slice(2);
const client = new Client({ name: "porthole-e2e", version: "1" });
await client.connect(new StdioClientTransport({ command: porthole, args: ["mcp"], env: process.env }));

async function call(tool, args = {}) {
  const result = await client.callTool({ name: `browser_${tool}`, arguments: args });
  assert(!result.isError, JSON.stringify(result.content));
  console.log(result.content.find((block) => block.type === "text")?.text);
  return result.content;
}

const waitFor = (text) => call("wait_for", { text, timeout: 50_000 });

assert.equal((await client.listTools()).tools.length, 34);
await call("navigate", { url });
await waitFor("Groceries, weekly");
await call("click", { selector: "text=Sign up" });
await call("fill", { selector: "label=Email", value: "ada@example.test" });
await call("fill", { selector: "label=Password", value: "correct horse" });
await call("click", { selector: "text=Create account" });
await waitFor("Welcome, ada@example.test");

// Only a hot reload shows the new greeting: a full one would lose the member.
const source = await readFile("src/App.jsx", "utf8");
await writeFile("src/App.jsx", source.replace("Welcome,", "Good to see you,"));
await waitFor("Good to see you, ada@example.test");

const picture = (await call("screenshot")).find((block) => block.type === "image");
await writeFile("confirmation", Buffer.from(picture.data, "base64"));
await client.close();
