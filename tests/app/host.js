// Serves the host page on loopback, in front of a real tickler server with a scratch HOME.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";
import { buildSync } from "esbuild";

const BINARY = process.env.TICKLER_BIN ?? "tickler";
/** The policy that the specification has a host apply to a page which declares no origins. */
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'";
const entryPoints = [join(import.meta.dirname, "bridge.js")];
const script = buildSync({ entryPoints, bundle: true, format: "esm", write: false }).outputFiles[0].text;

/** The arguments of `tickler add` for a week that shows most of what the page can. */
export const SAMPLE_WEEK = [
  ["Chase invoice 1042 #work", "--due", "2026-12-22 09:00", "--body", "Sent to Acme on 18 December, 4,200 EUR."],
  ["Renew the passport", "--due", "yesterday", "--priority", "high"],
  ["Collect the parcel today 5pm"],
  ["Call mum tomorrow"],
  ["Take the bins out mondays and thursdays at 7pm #home"],
  ["File the tax return March 31"],
  ["Learn Welsh someday"],
];

/** Starts a server whose clock stands at Friday 2026-12-25 12:00 in Berlin, and the host page for it. */
export async function startHost() {
  const home = mkdtempSync(join(tmpdir(), "tickler-app-"));
  const env = { HOME: home, TZ: "Europe/Berlin", TICKLER_NOW: "2026-12-25T11:00:00Z" };
  const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } };
  const client = new Client({ name: "app-host", version: "1" }, { capabilities: { extensions } });
  await client.connect(new StdioClientTransport({ command: BINARY, env }));

  /** @param {string | null} name */
  async function viewOf(name) {
    const tool = (await client.listTools()).tools.find((each) => each.name === name);
    const [page] = (await client.readResource({ uri: getToolUiResourceUri(tool ?? {}) ?? "" })).contents;
    return "text" in page ? page.text : "";
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "/", "http://127.0.0.1");
    response.setHeader("Content-Type", "text/html");
    if (url.pathname === "/call" && request.headers["content-type"] === "application/json") {
      const params = /** @type {{name: string}} */ (await json(request));
      const result = await client.callTool(params).catch((error) => ({ isError: true, content: [{ type: "text", text: String(error) }] }));
      response.end(JSON.stringify(result));
    } else if (url.pathname === "/view") {
      response.setHeader("Content-Security-Policy", POLICY).end(await viewOf(url.searchParams.get("tool")));
    } else if (url.pathname === "/bridge.js") {
      response.setHeader("Content-Type", "text/javascript").end(script);
    } else {
      response.end(readFileSync(join(import.meta.dirname, "host.html")));
    }
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(undefined)));
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());

  return {
    url: `http://127.0.0.1:${port}/`,
    store: join(home, ".tickler", "ticklers.json"),
    /** @param {string[]} args */
    tickler: (...args) => JSON.parse(execFileSync(BINARY, [...args, "--json"], { env, encoding: "utf8" })),
    /** @type {(name: string, args: Record<string, unknown>) => Promise<unknown>} A call of the model, on the page's connection. */
    asModel: (name, args) => client.callTool({ name, arguments: args }),
    async stop() {
      server.close();
      server.closeAllConnections();
      await client.close();
      rmSync(home, { recursive: true, force: true });
    },
  };
}

if (process.argv[1] === import.meta.filename) {
  const host = await startHost();
  for (const args of SAMPLE_WEEK) {
    host.tickler("add", ...args);
  }
  console.log(`The agenda is at ${host.url}, with a scratch store. Ctrl-C ends it.`);
  process.once("SIGINT", host.stop);
}
