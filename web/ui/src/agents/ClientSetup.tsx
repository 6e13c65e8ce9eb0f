import { useState } from "react";
import { CopyButton } from "../design/CopyButton";
import { Options, SelectField } from "../design/Field";
import "./agents.css";

export const mcpAddress = `${location.origin}/mcp`;

function setups(secret: string): Record<string, { where: string; text: string }> {
  const bearer = `Bearer ${secret}`;
  const server = { url: mcpAddress, headers: { Authorization: bearer } };
  const json = (value: object) => JSON.stringify(value, null, 2);
  return {
    "Claude Code": {
      where: "Run this in a terminal.",
      text: `claude mcp add --transport http quern ${mcpAddress} --header "Authorization: ${bearer}"`,
    },
    Cursor: { where: "Add this to ~/.cursor/mcp.json.", text: json({ mcpServers: { quern: server } }) },
    "VS Code": {
      where: "Run “MCP: Open User Configuration”, and add this.",
      text: json({ servers: { quern: { type: "http", ...server } } }),
    },
    Codex: {
      where: "Add this to ~/.codex/config.toml.",
      text: `[mcp_servers.quern]\nurl = "${mcpAddress}"\nhttp_headers = { Authorization = "${bearer}" }`,
    },
  };
}

/** What to paste into a client. */
export function ClientSetup({ secret = "YOUR_KEY" }: { secret?: string }) {
  const [client, setClient] = useState("Claude Code");
  const all = setups(secret);
  const { where, text = "" } = all[client] ?? {};
  return (
    <div className="stack tight">
      <SelectField label="Client" hint={where} value={client} onChange={(event) => setClient(event.target.value)}>
        <Options values={Object.keys(all)} />
      </SelectField>
      <div className="card client-setup">
        <pre className="grow mono small">{text}</pre>
        <CopyButton text={text} label="Copy the setup" />
      </div>
    </div>
  );
}
