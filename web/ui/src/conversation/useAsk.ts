import { useState } from "react";
import { useNavigate } from "react-router";
import { api, body, byId, byName, refresh, type Schemas } from "../api/client";
import { type RunRequest, startRun } from "../api/runs";
import { type Source, useSources } from "../api/sources";
import { toast } from "../design/Toast";
import { useSwitches } from "./preferences";

const lastSourceKey = "quern.source";

export function rememberSource(name: string) {
  localStorage.setItem(lastSourceKey, name);
}

/** The source that was last chosen, or else the first. */
export function usualSource(sources: Source[] = []) {
  return sources.find(({ name }) => name === localStorage.getItem(lastSourceKey)) ?? sources[0];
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
export function useAsk(conversation?: Schemas["Conversation"]) {
  const navigate = useNavigate();
  const sources = useSources();
  const { options } = useSwitches();
  const [chosen, setChosen] = useState<string>();
  const named = (name?: string | null) => sources.data?.find((candidate) => candidate.name === name);
  const own = conversation?.source;
  const kept = conversation?.source_removed ? undefined : named(own);
  // No other source stands in for a conversation's own unless it is chosen.
  const source = named(chosen) ?? (own ? kept : usualSource(sources.data));
  const removedSource = sources.data && !source ? own : undefined;

  async function inConversation(start: (id: string) => Promise<unknown>) {
    if (conversation) return start(conversation.id);
    const { id } = await body(api.POST("/v1/conversations", { body: {} }));
    try {
      await start(id);
    } catch (refusal) {
      // The refusal is what the user needs to hear, whether or not the empty conversation could be removed.
      await Promise.allSettled([api.DELETE("/v1/conversations/{id}", byId(id))]);
      throw refusal;
    }
    await navigate(`/c/${id}`);
  }

  function ask(request: RunRequest, files: File[] = []) {
    return inConversation(async (id) => {
      const added = await Promise.all(files.map((file) => attach(id, file)));
      const attachments = [...(request.attachments ?? []), ...added];
      await startRun({ source: source?.name, ...request, conversation: id, attachments });
      if (files.length > 0) void refresh("files");
    });
  }

  function runAnalysis(name: string, params?: Record<string, unknown>) {
    return inConversation(async (id) => {
      await api.POST("/v1/analyses/{name}/runs", {
        ...byName(name),
        body: { conversation: id, params, chart: options.chart },
      });
      void refresh("conversations");
    });
  }

  function choose(name: string) {
    rememberSource(name);
    setChosen(name);
  }

  return { conversationId: conversation?.id, sources, source, removedSource, choose, inConversation, ask, runAnalysis };
}
