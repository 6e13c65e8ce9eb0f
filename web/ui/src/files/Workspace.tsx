import { useQuery } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { allPages, api, body, type Schemas } from "../api/client";
import { Notice } from "../design/Notice";
import { Empty, Loaded } from "../design/States";
import { formatMoment, formatRelative } from "../values/format";
import { FileCards } from "./FileCards";

type Conversation = Schemas["Conversation"];

const warnWithinMs = 24 * 3600 * 1000;

export function ExpiryWarning({ conversation: { files_expire_at: expiry } }: { conversation: Conversation }) {
  if (!expiry || Date.parse(expiry) - Date.now() > warnWithinMs) return null;
  return (
    <Notice tone="warning">
      The working files expire {formatRelative(expiry)} unless you ask something here. Files shown as cards stay.
    </Notice>
  );
}

/** A conversation's working directory, and how long it and the sandbox's variables last. */
export function Workspace({ conversation }: { conversation: Conversation }) {
  const { id, files_expire_at, sandbox_expires_at } = conversation;
  const files = useQuery({
    queryKey: ["files", id],
    queryFn: () =>
      allPages((query) => body(api.GET("/v1/conversations/{id}/files", { params: { path: { id }, query } }))),
  });
  return (
    <>
      <Loaded query={files}>
        {(items) =>
          items.length > 0 ? (
            <FileCards files={items} />
          ) : (
            <Empty icon={FolderOpen} title="No files yet">
              Files that you attach, and files that steps make, lie here.
            </Empty>
          )
        }
      </Loaded>
      {files_expire_at && (
        <p className="muted small">If left idle, these files expire on {formatMoment(files_expire_at)}.</p>
      )}
      {sandbox_expires_at && (
        <p className="muted small">Variables last until {formatMoment(sandbox_expires_at)}. Tables are stored apart.</p>
      )}
    </>
  );
}
