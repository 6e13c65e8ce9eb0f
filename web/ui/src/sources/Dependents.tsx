import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";
import { analysisPath } from "../analyses/analyses";
import type { Schemas } from "../api/client";
import { sourcePath } from "../api/sources";
import { Notice } from "../design/Notice";
import { Loaded } from "../design/States";
import { metricsPath } from "../metrics/definitions";
import { reportPath } from "../reports/reports";
import { schedulePath } from "../schedules/schedules";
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

interface Subject {
  /** Whose metrics may rest on it. */
  source?: string;
  /** It is not about to be removed. */
  kept?: boolean;
}

function Groups({ source = "", kept, ...resting }: Resting & Subject) {
  const { analyses, reports, schedules, verified, conversations, metrics = [], other_conversations: others } = resting;
  if (others === 0 && Object.values(resting).every((list) => !Array.isArray(list) || list.length === 0)) {
    if (kept) return <p className="muted">Nothing that is saved uses it yet.</p>;
    return <Notice tone="good">No saved analysis, report, verified question or conversation rests on it.</Notice>;
  }
  return (
    <>
      {!kept && (
        <Notice tone="warning">These rest on it. What they have shown is kept, but they cannot use it again.</Notice>
      )}
      <div className="dependents stack">
        <Group title="Metrics" links={metrics.map((name) => ({ to: metricsPath(source, name), text: name }))} />
        <Group
          title="Saved analyses"
          links={analyses.map(({ name, title }) => ({ to: analysisPath(name), text: title || name }))}
        />
        <Group title="Reports" links={reports.map(({ name, title }) => ({ to: reportPath(name), text: title }))} />
        <Group
          title="Schedules and alerts"
          links={schedules.map(({ name, owner }) => ({ to: schedulePath(name), text: `${name} (${owner})` }))}
        />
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

/** What rests on a source, an uploaded file, a skill or a definition. */
export function Dependents({ of, read, ...subject }: Subject & { of: string[]; read: () => Promise<Resting> }) {
  const dependents = useQuery({ queryKey: ["dependents", ...of], gcTime: 0, queryFn: read });
  return <Loaded query={dependents}>{(resting) => <Groups {...resting} {...subject} />}</Loaded>;
}
