import { useId } from "react";
import { useCatalog } from "../api/sources";
import { EntryList } from "../design/EntryList";
import { Options } from "../design/Field";
import { Section } from "../shell/Page";
import { CalendarFields } from "./CalendarFields";
import type { Knowledge } from "./knowledge";
import { PlanCode } from "./Promote";

interface KnowledgeFieldsProps {
  source: string;
  knowledge: Knowledge;
  onChange: (change: Knowledge) => void;
}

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
      <Section title="Metrics" hint="The one agreed way to compute each.">
        <EntryList
          noun="metric"
          entries={knowledge.metrics}
          onChange={(metrics) => onChange({ metrics })}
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
            <EntryList
              noun="column"
              entries={table.columns}
              onChange={(columns) => change({ ...table, columns })}
              fields={[named, described]}
            />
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
        />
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
