// The host page's script. It shows the app through the official bridge, as a chat would.
import { AppBridge, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

const query = new URLSearchParams(location.search);
const call = { name: query.get("tool") ?? "tickler_list", arguments: JSON.parse(query.get("arguments") ?? "{}") };
const frame = /** @type {HTMLIFrameElement} */ (document.querySelector("iframe"));
const view = /** @type {Window} */ (frame.contentWindow);
/** @type {"light" | "dark"} */
let theme = "light";

/** @param {object} params */
async function callTool(params) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch("/call", { method: "POST", headers, body: JSON.stringify(params) });
  return response.json();
}

const capabilities = { serverTools: {}, updateModelContext: { text: {} } };
const bridge = new AppBridge(null, { name: "host", version: "1" }, capabilities, { hostContext: { theme } });
if (!query.has("no-calls")) {
  bridge.oncalltool = callTool;
}
bridge.onupdatemodelcontext = async ({ content = [] }) => {
  const texts = content.map((block) => (block.type === "text" ? block.text : ""));
  document.getElementById("context")?.replaceChildren(...texts);
  return {};
};
bridge.addEventListener("sizechange", ({ height }) => {
  frame.style.height = `${height}px`;
});
bridge.addEventListener("initialized", async () => {
  await bridge.sendToolInput({ arguments: call.arguments });
  await bridge.sendToolResult(await callTool(call));
});
document.getElementById("theme")?.addEventListener("click", () => {
  theme = theme === "light" ? "dark" : "light";
  document.documentElement.style.colorScheme = theme;
  bridge.setHostContext({ theme });
});

await bridge.connect(new PostMessageTransport(view, view));
frame.src = `/view?tool=${call.name}`;
