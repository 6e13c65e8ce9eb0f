import { MessageSquare } from "lucide-react";
import { Link, useParams } from "react-router";
import { sourcePath, useSources } from "../api/sources";
import { rememberSource } from "../conversation/useAsk";
import { Warnings } from "../design/Notice";
import { Loaded } from "../design/States";
import { KnowledgeEditor } from "../knowledge/KnowledgeEditor";
import { useSession } from "../session/session";
import { NotFound } from "../shell/Fallbacks";
import { Page, Tabs } from "../shell/Page";
import { Uploads } from "../uploads/Uploads";
import { SchemaBrowser } from "./SchemaBrowser";
import { SourceSettings } from "./SourceSettings";

export function SourcePage() {
  const { name = "", tab = "" } = useParams();
  const { canRun } = useSession();
  const sources = useSources();
  const source = sources.data?.find((candidate) => candidate.name === name);
  if (sources.data && !source) return <NotFound what="source" />;
  const ofFiles = source?.engine === "files";
  const tabs = source
    ? [
        ofFiles && { path: "", label: "Files", content: <Uploads source={name} canChange={source.can_change} /> },
        {
          path: ofFiles ? "schema" : "",
          label: "Schema",
          content: (
            <div className="card padded source-schema">
              <SchemaBrowser source={name} />
            </div>
          ),
        },
        { path: "knowledge", label: "Knowledge", content: <KnowledgeEditor key={name} source={name} /> },
        source.can_change && { path: "settings", label: "Settings", content: <SourceSettings source={source} /> },
      ].filter((entry) => entry !== false)
    : [];
  const ask = canRun && (
    <Link to="/" className="button primary" onClick={() => rememberSource(name)}>
      <MessageSquare aria-hidden /> Ask about it
    </Link>
  );
  return (
    <Page title={name} actions={ask}>
      <Loaded query={sources}>
        {() => (
          <>
            <div className="stack">
              <Warnings warnings={source?.warnings ?? []} />
              <Tabs label="Source" base={sourcePath(name)} tabs={tabs} />
            </div>
            {tabs.find(({ path }) => path === tab)?.content}
          </>
        )}
      </Loaded>
    </Page>
  );
}
