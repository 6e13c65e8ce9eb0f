import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import type { Run, Step } from "../api/runs";
import { Badge } from "../design/Notice";
import { Definition } from "./Definition";
import { metricsPath } from "./definitions";

function usedBy(run: Run, steps: Step[]) {
  const governed = steps.filter(({ definitions, status }) => status === "succeeded" && definitions);
  const metrics = (run.metrics ?? []).flatMap((name) => {
    const step = governed.findLast((each) => each.definitions?.metrics.some((metric) => metric.name === name));
    const definition = step?.definitions?.metrics.find((metric) => metric.name === name);
    return step && definition ? [{ step, definition }] : [];
  });
  const own = governed.filter((step) => run.steps.includes(step) || metrics.some((used) => used.step === step));
  const dimensions = new Map(own.flatMap((step) => step.definitions?.dimensions ?? []).map((one) => [one.name, one]));
  return { metrics, dimensions: [...dimensions.values()] };
}

/** The metrics and dimensions behind an answer, as they stood when it ran. */
export function DefinitionsUsed({ run, steps }: { run: Run; steps: Step[] }) {
  const [open, setOpen] = useState(false);
  const { metrics, dimensions } = usedBy(run, steps);
  if (metrics.length === 0) return null;
  return (
    <div className="stack tight">
      <button type="button" className="trace-toggle" aria-expanded={open} onClick={() => setOpen(!open)}>
        <ChevronRight className="chevron" aria-hidden />
        <strong>Definitions</strong>{" "}
        <span className="clip">{metrics.map(({ definition }) => definition.name).join(" · ")}</span>
      </button>
      {open && (
        <ul className="card definitions" aria-label="Definitions, as they stood when this ran">
          {metrics.map(({ step, definition }) => (
            <li key={definition.name} className="stack tight">
              <p>
                <Link to={metricsPath(step.source || run.source, definition.name)}>{definition.name}</Link>{" "}
                <span className="muted">{definition.description}</span>
              </p>
              <Definition of={definition} />
            </li>
          ))}
          {dimensions.map((dimension) => (
            <li key={`by ${dimension.name}`} className="row wrap">
              <strong>{dimension.name}</strong> <Badge>Dimension</Badge> <code>{dimension.sql}</code>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}
