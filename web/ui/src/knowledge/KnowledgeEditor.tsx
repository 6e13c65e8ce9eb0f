import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Upload } from "lucide-react";
import { useState } from "react";
import { api, body, byName, refresh } from "../api/client";
import { sourcePath } from "../api/sources";
import { Button } from "../design/Button";
import { FormDialog } from "../design/Dialog";
import { FilePicker } from "../design/FilePicker";
import { SaveBar } from "../design/SaveBar";
import { Loaded } from "../design/States";
import { toast } from "../design/Toast";
import { useSession } from "../session/session";
import { type Knowledge, KnowledgeFields } from "./KnowledgeFields";

const route = "/v1/sources/{name}/knowledge";

function Import({ source, onImported }: { source: string; onImported: () => Promise<unknown> }) {
  const [file, setFile] = useState<File>();
  async function replace() {
    const headers = { "Content-Type": "application/yaml" };
    await api.PUT(route, { ...byName(source), headers, body: "", bodySerializer: () => file });
    await onImported();
  }
  return (
    <>
      <FilePicker label="YAML file" accept=".yaml,.yml" onFiles={([chosen]) => setFile(chosen)}>
        {(open) => (
          <Button icon={Upload} onClick={open}>
            Import YAML
          </Button>
        )}
      </FilePicker>
      {file && (
        <FormDialog
          title="Replace the knowledge?"
          submitLabel="Replace"
          onClose={() => setFile(undefined)}
          onSubmit={replace}
        >
          <p>
            All the knowledge of {source} is replaced by that in {file.name}. Export it first to keep a copy.
          </p>
        </FormDialog>
      )}
    </>
  );
}

export function KnowledgeEditor({ source }: { source: string }) {
  const { isAdmin } = useSession();
  const [draft, setDraft] = useState<Knowledge>();
  const stored = useQuery({
    queryKey: ["knowledge", source],
    queryFn: () => body(api.GET(route, byName(source))),
  });
  async function saved() {
    await refresh("knowledge", "sources");
    setDraft(undefined);
    toast("Saved. The next question uses it.");
  }
  const save = useMutation({
    meta: { inlineError: true },
    mutationFn: (knowledge: Knowledge) => api.PUT(route, { ...byName(source), body: knowledge }),
    onSuccess: saved,
  });
  return (
    <>
      <div className="row wrap">
        <p className="notice-text muted">
          What the model is told besides the schema. {!isAdmin && "Only an admin can change it."}
        </p>
        <a className="button" href={`/v1${sourcePath(source)}/knowledge?format=yaml`} download={`${source}.yaml`}>
          <Download aria-hidden /> Export YAML
        </a>
        {isAdmin && <Import source={source} onImported={saved} />}
      </div>
      <Loaded query={stored}>
        {(knowledge) => (
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              if (draft) save.mutate(draft);
            }}
          >
            <fieldset className="stack loose" disabled={!isAdmin || save.isPending}>
              <KnowledgeFields
                source={source}
                knowledge={draft ?? knowledge}
                onChange={(change) => setDraft({ ...(draft ?? knowledge), ...change })}
              />
            </fieldset>
            {draft && <SaveBar busy={save.isPending} error={save.error} onDiscard={() => setDraft(undefined)} />}
          </form>
        )}
      </Loaded>
    </>
  );
}
