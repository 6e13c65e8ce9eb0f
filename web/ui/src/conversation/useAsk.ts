import { useRef, useState } from "react";
import { useNavigate } from "react-router";
import { api, body, byName, refresh } from "../api/client";
import { type RunRequest, startRun } from "../api/runs";
import { useSources } from "../api/sources";
import { toast } from "../design/Toast";

const lastSourceKey = "quern.source";

export function rememberSource(name: string) {
  localStorage.setItem(lastSourceKey, name);
}

async function attach(id: string, file: File) {
  const stored = await body(
    api.PUT("/v1/conversations/{id}/files/{path}", {
      params: { path: { id, path: file.name } },
      headers: { "Content-Type": "application/octet-stream" },
      bodySerializer: () => file,
      body: "",
    }),
  );
  for (const warning of stored.warnings) toast(warning.message);
  return stored.path;
}

export type Asker = ReturnType<typeof useAsk>;

/** The chosen source, and the way to start a run on it. With no conversation, the first run makes one and opens it. */
export function useAsk(conversation?: { id: string; source: string }) {
  const navigate = useNavigate();
  const sources = useSources();
  const [chosen, setChosen] = useState<string>();
  // A refused first question must not leave one more empty conversation at each try.
  const made = useRef<string>(undefined);
  const preferred = [chosen, conversation?.source, localStorage.getItem(lastSourceKey)];
  const source = preferred.map((name) => sources.data?.find((s) => s.name === name)).find(Boolean) ?? sources.data?.[0];

  async function inConversation(start: (id: string) => Promise<unknown>) {
    made.current ??= conversation?.id ?? (await body(api.POST("/v1/conversations", { body: {} }))).id;
    await start(made.current);
    if (!conversation) await navigate(`/c/${made.current}`);
  }

  function ask(request: RunRequest, files: File[] = []) {
    return inConversation(async (id) => {
      const attachments = await Promise.all(files.map((file) => attach(id, file)));
      await startRun({ source: source?.name, ...request, conversation: id, attachments });
      if (files.length > 0) void refresh("files");
    });
  }

  function runAnalysis(name: string, params?: Record<string, string>) {
    return inConversation(async (id) => {
      await api.POST("/v1/analyses/{name}/runs", { ...byName(name), body: { conversation: id, params } });
      void refresh("conversations");
    });
  }

  function choose(name: string) {
    rememberSource(name);
    setChosen(name);
  }

  return { sources, source, choose, ask, runAnalysis };
}
