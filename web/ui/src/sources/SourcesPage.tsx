import { Database, FileSpreadsheet, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { engineName, type Source, sourcePath, useSources } from "../api/sources";
import { Button } from "../design/Button";
import { Badge } from "../design/Notice";
import { Empty, Loaded } from "../design/States";
import { useSession } from "../session/session";
import { Page } from "../shell/Page";
import { plural } from "../values/format";
import { ConnectionDialog } from "./Connection";

function SourceTile({ source }: { source: Source }) {
  const Icon = source.engine === "files" ? FileSpreadsheet : Database;
  return (
    <Link to={sourcePath(source.name)} className="card tile">
      <span className="row">
        <Icon className="muted" aria-hidden />
        <strong className="clip">{source.name}</strong>
        {source.private && <Badge tone="good">Private</Badge>}
        {source.warnings.length > 0 && <Badge tone="warning">{plural(source.warnings.length, "warning")}</Badge>}
      </span>
      <span className="muted small">{engineName(source.engine)}</span>
    </Link>
  );
}

export function SourcesPage() {
  const { isAdmin } = useSession();
  const [adding, setAdding] = useState(false);
  const actions = (
    <>
      {isAdmin && (
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          Add a database
        </Button>
      )}
    </>
  );
  return (
    <Page title="Sources" actions={actions}>
      <Loaded query={useSources()}>
        {(sources) =>
          sources.length > 0 ? (
            <ul className="tiles">
              {sources.map((source) => (
                <li key={source.name}>
                  <SourceTile source={source} />
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon={Database} title="No sources yet">
              A source is a PostgreSQL, MySQL, MariaDB or Trino database, or a set of uploaded files.
            </Empty>
          )
        }
      </Loaded>
      {adding && <ConnectionDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
