import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, body, byName } from "../api/client";
import { DialogOf, FormDialog } from "../design/Dialog";
import { Notice } from "../design/Notice";
import type { Knowledge } from "../knowledge/knowledge";
import { formatCount } from "../values/format";
import { changeKnowledge, type Dimension, type Metric } from "./definitions";

type Drafted = Required<Pick<Knowledge, "metrics" | "dimensions" | "joins" | "tables">>;
type Draft = Metric | Dimension;

const title = "Suggested definitions";

function withKeys(notes: Drafted["tables"], keys: Drafted["tables"]) {
  const keyed = notes.map((note) => ({ ...note, ...keys.find(({ name }) => name === note.name) }));
  return [...keyed, ...keys.filter((key) => !notes.some(({ name }) => name === key.name))];
}

function Choice({ source, drafted, onClose }: { source: string; drafted: Drafted; onClose: () => void }) {
  const [ticked, setTicked] = useState<Draft[]>([...drafted.metrics, ...drafted.dimensions]);
  const isTicked = (draft: Draft) => ticked.includes(draft);
  const tick = (drafts: Draft[], on: boolean) =>
    setTicked([...ticked.filter((draft) => !drafts.includes(draft)), ...(on ? drafts : [])]);
  const accept = () =>
    changeKnowledge(source, ({ metrics = [], dimensions = [], joins = [], tables = [] }) => ({
      metrics: [...metrics, ...drafted.metrics.filter(isTicked)],
      dimensions: [...dimensions, ...drafted.dimensions.filter(isTicked)],
      joins: [...joins, ...drafted.joins],
      tables: withKeys(tables, drafted.tables),
    }));
  const groups = Object.entries<Draft[]>({ Metrics: drafted.metrics, Dimensions: drafted.dimensions }).filter(
    ([, drafts]) => drafts.length > 0,
  );
  const declared = [
    ...drafted.joins.map(({ on }) => on),
    ...drafted.tables.map(({ name, primary_key: key }) => `the key of ${name} (${key?.join(", ")})`),
  ];
  return (
    <FormDialog
      title={title}
      wide
      submitLabel={`Accept ${formatCount(ticked.length)}`}
      disabled={ticked.length === 0}
      onClose={onClose}
      onSubmit={accept}
    >
      <p className="muted">
        {groups.length === 0
          ? `The schema of ${source} suggests nothing that is not defined already.`
          : "They come from the schema, with no model, and each runs. Whether it means what its name says is for you to judge."}
      </p>
      {groups.map(([group, drafts]) => (
        <fieldset key={group} className="card drafts" aria-label={group}>
          <label>
            <input type="checkbox" checked={drafts.every(isTicked)} onChange={(e) => tick(drafts, e.target.checked)} />
            <span className="eyebrow">{group}</span>
          </label>
          {drafts.map((draft) => (
            <label key={draft.name}>
              <input type="checkbox" checked={isTicked(draft)} onChange={(e) => tick([draft], e.target.checked)} />
              <strong>{draft.name}</strong>
              <code>{draft.sql || (draft as Metric).formula}</code>
              <span className="muted small">{draft.table}</span>
            </label>
          ))}
        </fieldset>
      ))}
      {declared.length > 0 && (
        <Notice title="These joins and keys are declared with them">{declared.join("\n")}</Notice>
      )}
    </FormDialog>
  );
}

/** Definitions that the schema suggests, for an admin to accept. */
export function Drafts({ source, onClose }: { source: string; onClose: () => void }) {
  const drafted = useQuery({
    queryKey: ["definition-drafts", source],
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    queryFn: () => body(api.POST("/v1/sources/{name}/definition-drafts", byName(source))),
  });
  return (
    <DialogOf query={drafted} title={title} onClose={onClose}>
      {(drafts) => <Choice source={source} drafted={drafts} onClose={onClose} />}
    </DialogOf>
  );
}
