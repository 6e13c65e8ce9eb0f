import { Database, FileSpreadsheet, Plus, Upload } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { engineName, type Source, sourcePath, useSources } from "../api/sources";
import { Button } from "../design/Button";
import { DropTarget, FilePicker } from "../design/FilePicker";
import { Badge, Notice } from "../design/Notice";
import { Empty, Loaded } from "../design/States";
import { useSession } from "../session/session";
import { Page } from "../shell/Page";
import { UploadDialog } from "../uploads/UploadDialog";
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
  const { canRun, isAdmin, can_connect } = useSession();
  const [adding, setAdding] = useState(false);
  const [files, setFiles] = useState<File[]>();
  const actions = canRun && (
    <>
      <FilePicker label="Files to upload" multiple onFiles={setFiles}>
        {(open) => (
          <Button icon={Upload} onClick={open}>
            <span className="wide-only">Upload files</span>
          </Button>
        )}
      </FilePicker>
      <DropTarget title="Drop to make tables" onFiles={setFiles}>
        CSV, TSV, Excel, Parquet or JSON lines.
      </DropTarget>
      {isAdmin && can_connect && (
        <Button variant="primary" icon={Plus} onClick={() => setAdding(true)}>
          Add a database
        </Button>
      )}
    </>
  );
  return (
    <Page title="Sources" actions={actions}>
      {isAdmin && !can_connect && (
        <Notice>To add a database, ask whoever runs Quern to allow its host for your tenant.</Notice>
      )}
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
      {files && <UploadDialog files={files} onClose={() => setFiles(undefined)} />}
      {adding && <ConnectionDialog onClose={() => setAdding(false)} />}
    </Page>
  );
}
