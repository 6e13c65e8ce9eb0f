import { Bookmark } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { SearchBox } from "../design/Field";
import { Badge } from "../design/Notice";
import { Empty, Loaded } from "../design/States";
import { Page } from "../shell/Page";
import { plural } from "../values/format";
import { type Analysis, analysisPath, titleOf, useAnalyses } from "./analyses";

function AnalysisTile({ analysis }: { analysis: Analysis }) {
  return (
    <Link to={analysisPath(analysis.name)} className="card tile">
      <strong>{titleOf(analysis)}</strong>
      <span className="grow muted small">{analysis.question !== titleOf(analysis) && analysis.question}</span>
      <span className="row wrap">
        {analysis.source && <Badge>{analysis.source}</Badge>}
        {analysis.parameters.length > 0 && <Badge>{plural(analysis.parameters.length, "parameter")}</Badge>}
        {analysis.ready && <Badge tone="good">Ready plan</Badge>}
      </span>
    </Link>
  );
}

export function AnalysesPage() {
  const [search, setSearch] = useState("");
  const matches = ({ name, title, question }: Analysis) =>
    `${name} ${title} ${question}`.toLowerCase().includes(search.trim().toLowerCase());
  return (
    <Page title="Saved analyses">
      <Loaded query={useAnalyses()}>
        {(analyses) =>
          analyses.length === 0 ? (
            <Empty icon={Bookmark} title="No saved analyses yet">
              Choose Save under an answer. It then reruns on today's data with no model, here or from a BI tool.
            </Empty>
          ) : (
            <div className="stack">
              <SearchBox label="Search analyses" value={search} onChange={setSearch} />
              <ul className="tiles">
                {analyses.filter(matches).map((analysis) => (
                  <li key={analysis.name}>
                    <AnalysisTile analysis={analysis} />
                  </li>
                ))}
              </ul>
              {!analyses.some(matches) && <p className="muted">Nothing matches that.</p>}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
