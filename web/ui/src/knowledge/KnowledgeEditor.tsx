import { Download, Upload } from "lucide-react";
import { useState } from "react";
import { api, byName, refresh } from "../api/client";
import { sourcePath } from "../api/sources";
import { replacing } from "../api/versions";
import { Button } from "../design/Button";
import { FormDialog } from "../design/Dialog";
import { DownloadLink } from "../design/Download";
import { FilePicker } from "../design/FilePicker";
import { SaveBar } from "../design/SaveBar";
import { Loaded } from "../design/States";
import { toast } from "../design/Toast";
import { useEdits } from "../design/useEdits";
import { useSession } from "../session/session";
import { KnowledgeFields } from "./KnowledgeFields";
import { type Knowledge, knowledgeQuery, knowledgeRoute } from "./knowledge";

async function announce() {
  await refresh("sources", "runs", "feedback");
  toast("Saved. The next question uses it.");
}

function Import({ source, etag, onImported }: { source: string; etag: string; onImported: () => Promise<unknown> }) {
  const [chosen, setChosen] = useState<{ file: File; etag: string }>();
  async function replace(overwrite: boolean) {
    const headers = { "Content-Type": "application/yaml", ...replacing(chosen?.etag, overwrite) };
    await api.PUT(knowledgeRoute, { ...byName(source), headers, body: "", bodySerializer: () => chosen?.file });
    await onImported();
  }
  return (
    <>
      <FilePicker label="YAML file" accept=".yaml,.yml" onFiles={([file]) => file && setChosen({ file, etag })}>
        {(open) => (
          <Button icon={Upload} onClick={open}>
            Import YAML
          </Button>
        )}
      </FilePicker>
      {chosen && (
        <FormDialog
          title="Replace the knowledge?"
          submitLabel="Replace"
          onClose={() => setChosen(undefined)}
          onSubmit={(_, overwrite) => replace(overwrite)}
        >
          <p>
            All the knowledge of {source} is replaced by that in {chosen.file.name}. Export it first to keep a copy.
          </p>
        </FormDialog>
      )}
    </>
  );
}

export function KnowledgeEditor({ source }: { source: string }) {
  const { isAdmin } = useSession();
  const { stored, edits, edit, discard, save, bar } = useEdits({
    ...knowledgeQuery(source),
    async write(base, changed: Knowledge, headers) {
      await api.PUT(knowledgeRoute, { ...byName(source), headers, body: { ...base, ...changed } });
      await announce();
    },
  });
  async function imported() {
    discard();
    await announce();
  }
  return (
    <>
      <div className="row wrap">
        <p className="notice-text muted">
          What the model is told besides the schema. {!isAdmin && "Only an admin can change it."}
        </p>
        <DownloadLink
          className="button"
          href={`/v1${sourcePath(source)}/knowledge?format=yaml`}
          name={`${source}.yaml`}
        >
          <Download aria-hidden /> Export YAML
        </DownloadLink>
        {isAdmin && stored.data && <Import source={source} etag={stored.data.etag} onImported={imported} />}
      </div>
      <Loaded query={stored}>
        {({ value }) => (
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              save();
            }}
          >
            <fieldset className="stack loose" disabled={!isAdmin || bar.busy}>
              <KnowledgeFields source={source} knowledge={{ ...value, ...edits }} onChange={edit} />
            </fieldset>
            {edits && <SaveBar {...bar} />}
          </form>
        )}
      </Loaded>
    </>
  );
}
