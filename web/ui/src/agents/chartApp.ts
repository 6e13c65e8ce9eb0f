// The script of the MCP App: a frame in an agent's host, which talks to it by JSON-RPC over postMessage.
import type { TooltipHandler, View } from "vega";
import { draw } from "../chart/draw";

interface ToolResult {
  content?: { type: string; data?: string; mimeType?: string }[];
  structuredContent?: { link?: string; warnings?: { message: string }[] };
  _meta?: { "quern/charts"?: object[] };
}

interface HostContext {
  theme?: string;
}

const main = document.querySelector("main") as HTMLElement;
const tip = document.querySelector("[role=tooltip]") as HTMLElement;
const greeting = 0;
let lastID = greeting;
let result: ToolResult = {};
let dark = false;
let drawnAt = 0;
let views: View[] = [];

function send(message: object) {
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

function add<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]> = {}) {
  return main.appendChild(Object.assign(document.createElement(tag), properties));
}

const tooltip: TooltipHandler = (_handler, event, _item, value) => {
  tip.hidden = !value;
  if (!value) return;
  const lines = typeof value === "object" ? Object.entries(value).map((entry) => entry.join(": ")) : [value];
  tip.textContent = lines.join("\n");
  tip.style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - tip.offsetWidth))}px`;
  tip.style.top = `${Math.max(0, Math.min(event.clientY + 12, innerHeight - tip.offsetHeight))}px`;
};

async function drawChart(spec: object) {
  const figure = add("figure");
  try {
    const { view, show } = draw(figure, spec, { width: figure.clientWidth, dark, tooltip });
    views.push(view);
    await show();
  } catch (cause) {
    figure.textContent = `The chart could not be drawn: ${(cause as Error).message}`;
  }
}

function render() {
  for (const view of views) view.finalize();
  views = [];
  drawnAt = innerWidth;
  main.replaceChildren();
  const charts = result._meta?.["quern/charts"] ?? [];
  for (const spec of charts) void drawChart(spec);
  const image = result.content?.find((part) => part.type === "image");
  if (image && charts.length === 0) add("img", { src: `data:${image.mimeType};base64,${image.data}`, alt: "Chart" });
  const { link, warnings = [] } = result.structuredContent ?? {};
  for (const warning of warnings) add("p", { textContent: warning.message });
  if (link) {
    const onclick = () => send({ id: ++lastID, method: "ui/open-link", params: { url: link } });
    add("button", { textContent: "Open in Quern", onclick });
  }
}

function adopt({ theme }: HostContext = {}) {
  if (!theme) return;
  dark = theme === "dark";
  document.documentElement.style.colorScheme = theme;
  render();
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  if (data.id === greeting && data.result) {
    adopt(data.result.hostContext);
    send({ method: "ui/notifications/initialized" });
  } else if (data.method === "ui/notifications/tool-result") {
    result = data.params;
    render();
  } else if (data.method === "ui/notifications/host-context-changed") {
    adopt(data.params);
  } else if (data.method && data.id !== undefined) {
    send({ id: data.id, result: {} }); // A ping, or the notice of its end.
  }
});

new ResizeObserver(() => {
  if (innerWidth !== drawnAt) render();
  send({ method: "ui/notifications/size-changed", params: { height: Math.ceil(main.getBoundingClientRect().height) } });
}).observe(main);

send({
  id: greeting,
  method: "ui/initialize",
  params: { protocolVersion: "2026-01-26", appInfo: { name: "Quern", version: "1" }, appCapabilities: {} },
});
