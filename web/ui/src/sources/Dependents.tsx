import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { analysisPath } from "../analyses/analyses";
import type { Schemas } from "../api/client";
import { sourcePath } from "../api/sources";
import { Notice } from "../design/Notice";
import { Loaded } from "../design/States";
import { reportPath } from "../reports/reports";
import { plural } from "../values/format";
import "./sources.css";

type Resting = Schemas["Dependents"];

function Group({ title, links, more }: { title: string; links: { to: string; text: string }[]; more?: string }) {
  if (links.length === 0 && !more) return null;
  return (
    <section aria-label={title}>
      <h3 className="eyebrow">{title}</h3>
      <ul>
        {links.map(({ to, text }) => (
          <li key={to + text} className="clip">
            <Link to={to} target="_blank">
              {text}
            </Link>
          </li>
        ))}
        {more && <li className="muted">{more}</li>}
      </ul>
    </section>
  );
}

function Groups({ analyses, reports, verified, conversations, other_conversations: others }: Resting) {
  if (analyses.length + reports.length + verified.length + conversations.length + others === 0) {
    return <Notice tone="good">No saved analysis, report, verified question or conversation rests on it.</Notice>;
  }
  return (
    <>
      <Notice tone="warning">These rest on it. What they have shown is kept, but they cannot use it again.</Notice>
      <div className="dependents stack">
        <Group
          title="Saved analyses"
          links={analyses.map(({ name, title }) => ({ to: analysisPath(name), text: title || name }))}
        />
        <Group title="Reports" links={reports.map(({ name, title }) => ({ to: reportPath(name), text: title }))} />
        <Group
          title="Verified questions"
          links={verified.map(({ source, question }) => ({ to: `${sourcePath(source)}/knowledge`, text: question }))}
        />
        <Group
          title="Conversations"
          links={conversations.map(({ id, title }) => ({ to: `/c/${id}`, text: title || "Untitled" }))}
          more={others > 0 ? `${plural(others, "conversation")} of other people` : undefined}
        />
      </div>
    </>
  );
}

/** What rests on a source, an uploaded file or a skill that is about to be removed. */
export function Dependents({ of, read }: { of: string[]; read: () => Promise<Resting> }) {
  const dependents = useQuery({ queryKey: ["dependents", ...of], gcTime: 0, queryFn: read });
  return <Loaded query={dependents}>{(resting) => <Groups {...resting} />}</Loaded>;
}
