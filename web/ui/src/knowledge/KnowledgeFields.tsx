import { useId } from "react";
import { Link } from "react-router";
import { useCatalog } from "../api/sources";
import { EntryList } from "../design/EntryList";
import { Options, Switch } from "../design/Field";
import { isCompiled, metricsPath } from "../metrics/definitions";
import { Section } from "../shell/Page";
import { humanize } from "../values/format";
import { CalendarFields } from "./CalendarFields";
import type { Knowledge } from "./knowledge";
import { PlanCode } from "./Promote";

interface KnowledgeFieldsProps {
  source: string;
  knowledge: Knowledge;
  onChange: (change: Knowledge) => void;
}

const cardinalities = ["many_to_one", "one_to_many", "one_to_one", "many_to_many"];
const described = { key: "description", label: "Description" } as const;
const named = { key: "name", label: "Name", shape: "name" } as const;

export function KnowledgeFields({ source, knowledge, onChange }: KnowledgeFieldsProps) {
  const list = useId();
  const tableNames = useCatalog(source).data?.map((table) => table.sql_name) ?? [];
  return (
    <>
      <datalist id={list}>
        <Options values={tableNames} />
      </datalist>
      <Section title="About this source">
        <textarea
          className="input"
          aria-label="Description of the source"
          placeholder="What the data is, what period it covers, and what a newcomer would get wrong"
          value={knowledge.description ?? ""}
          onChange={(event) => onChange({ description: event.target.value })}
        />
      </Section>
      <CalendarFields knowledge={knowledge} onChange={onChange} />
      <Section title="Glossary" hint="Your team's words, and what they mean in this data.">
        <EntryList
          noun="term"
          entries={knowledge.glossary}
          onChange={(glossary) => onChange({ glossary })}
          fields={[
            { key: "term", label: "Term", shape: "name" },
            { key: "meaning", label: "Meaning" },
          ]}
        />
      </Section>
      <Section
        title="Advice on figures"
        hint={
          <>
            The model reads these, and writes its own SQL. Those that Quern compiles are under{" "}
            <Link to={metricsPath(source)}>Metrics</Link>.
          </>
        }
      >
        <EntryList
          noun="metric"
          entries={knowledge.metrics?.filter((metric) => !isCompiled(metric))}
          onChange={(advice) => onChange({ metrics: [...(knowledge.metrics?.filter(isCompiled) ?? []), ...advice] })}
          fields={[named, described, { key: "sql", label: "SQL", shape: "code" }]}
        />
      </Section>
      <Section title="Tables and columns" hint="What the database's own comments leave out.">
        <EntryList
          noun="table"
          entries={knowledge.tables}
          onChange={(tables) => onChange({ tables })}
          fields={[{ ...named, list }, described]}
        >
          {(table, change) => (
            <>
              <input
                className="input entry-name"
                aria-label={`Key of ${table.name}`}
                placeholder="Key, if none is declared"
                value={table.primary_key?.join(",") ?? ""}
                onChange={({ target: { value } }) =>
                  change({ ...table, primary_key: value ? value.split(",").map((column) => column.trim()) : undefined })
                }
              />
              <EntryList
                noun="column"
                entries={table.columns}
                onChange={(columns) => change({ ...table, columns })}
                fields={[named, described]}
              />
            </>
          )}
        </EntryList>
      </Section>
      <Section title="Joins" hint="Those that no foreign key declares.">
        <EntryList
          noun="join"
          entries={knowledge.joins}
          onChange={(joins) => onChange({ joins })}
          fields={[
            { key: "left", label: "Left table", shape: "name", list },
            { key: "right", label: "Right table", shape: "name", list },
            { key: "on", label: "Condition", shape: "code" },
          ]}
        >
          {(join, change) => (
            <>
              <select
                className="input entry-name"
                aria-label={`Rows of ${join.left} to rows of ${join.right}`}
                value={join.cardinality ?? ""}
                onChange={({ target }) => change({ ...join, cardinality: target.value })}
              >
                <option value="">As the keys say</option>
                {cardinalities.map((value) => (
                  <option key={value} value={value}>
                    {humanize(value)}
                  </option>
                ))}
              </select>
              <Switch
                label="Preferred where two ways are equally short"
                checked={Boolean(join.preferred)}
                onChange={({ target }) => change({ ...join, preferred: target.checked })}
              />
            </>
          )}
        </EntryList>
      </Section>
      <Section
        title="Verified questions"
        hint="They guide similar questions. An answer that runs one unchanged is marked verified."
      >
        <EntryList
          noun="verified question"
          entries={knowledge.verified}
          onChange={(verified) => onChange({ verified })}
          fields={[
            { key: "question", label: "Question" },
            { key: "sql", label: "SQL", shape: "code", hidden: (pair) => Boolean(pair.plan) },
          ]}
        >
          {(pair) => <PlanCode plan={pair.plan} />}
        </EntryList>
      </Section>
      <Section title="Example questions" hint="Shown on the first screen. The model never sees them.">
        <EntryList
          noun="suggestion"
          entries={knowledge.suggestions?.map((question) => ({ question }))}
          onChange={(entries) => onChange({ suggestions: entries.map(({ question }) => question) })}
          fields={[{ key: "question", label: "Question" }]}
        />
      </Section>
    </>
  );
}
