import { useMutation } from "@tanstack/react-query";
import { Ellipsis, EyeOff, NotebookText, Pencil, Trash2, Users } from "lucide-react";
import { useState } from "react";
import { useMatch, useNavigate } from "react-router";
import { api, byId, refresh, type Schemas } from "../api/client";
import { CopyField } from "../design/CopyButton";
import { Dialog, FormDialog } from "../design/Dialog";
import { Switch, TextField } from "../design/Field";
import { Menu, MenuDownload, MenuItem } from "../design/Menu";
import { ErrorNotice } from "../design/Notice";
import { useSession } from "../session/session";

export type Conversation = Schemas["Conversation"];

interface DialogProps {
  conversation: Conversation;
  onClose: () => void;
}

async function update(id: string, change: { title?: string; shared?: boolean }) {
  await api.PATCH("/v1/conversations/{id}", { ...byId(id), body: change });
  await refresh("conversation", "conversations");
}

function Rename({ conversation, onClose }: DialogProps) {
  return (
    <FormDialog
      title="Rename the conversation"
      submitLabel="Rename"
      onClose={onClose}
      onSubmit={(value) => update(conversation.id, { title: value("title").trim() })}
    >
      <TextField label="Title" name="title" defaultValue={conversation.title} maxLength={200} required />
    </FormDialog>
  );
}

function Share({ conversation, onClose }: DialogProps) {
  const share = useMutation({
    mutationFn: (shared: boolean) => update(conversation.id, { shared }),
    meta: { inlineError: true },
  });
  return (
    <Dialog title="Share the conversation" onClose={onClose}>
      <Switch
        label="Everyone in the tenant can read it"
        hint="They see its answers, tables and files. Only you can ask in it."
        checked={share.isPending ? share.variables : conversation.shared}
        onChange={(event) => share.mutate(event.target.checked)}
      />
      {conversation.shared && <CopyField label="Link" text={`${location.origin}/c/${conversation.id}`} />}
      <ErrorNotice error={share.error} />
    </Dialog>
  );
}

/** Gives what to do once a conversation can no longer be read. */
function useLeave(conversation: Conversation) {
  const navigate = useNavigate();
  const showing = useMatch(`/c/${conversation.id}`);
  return async () => {
    if (showing) await navigate("/");
    await refresh("conversations");
  };
}

function Withdraw({ conversation, onClose }: DialogProps) {
  const leave = useLeave(conversation);
  async function withdraw() {
    await api.PATCH("/v1/conversations/{id}", { ...byId(conversation.id), body: { shared: false } });
    await leave();
  }
  return (
    <FormDialog
      title="Stop sharing the conversation?"
      submitLabel="Stop sharing"
      destructive
      onClose={onClose}
      onSubmit={withdraw}
    >
      <p>The owner of “{conversation.title}” was removed, so nobody will be able to read it.</p>
    </FormDialog>
  );
}

function Delete({ conversation, onClose }: DialogProps) {
  const leave = useLeave(conversation);
  async function remove() {
    await api.DELETE("/v1/conversations/{id}", byId(conversation.id));
    await leave();
  }
  return (
    <FormDialog title="Delete the conversation?" submitLabel="Delete" destructive onClose={onClose} onSubmit={remove}>
      <p>“{conversation.title}” goes for good, with its answers, tables and files. Saved analyses stay.</p>
    </FormDialog>
  );
}

const deletion = { label: "Delete", icon: Trash2, dialog: Delete };
const ownersActions = [
  { label: "Rename", icon: Pencil, dialog: Rename },
  { label: "Share", icon: Users, dialog: Share },
  deletion,
];
const orphansActions = [{ label: "Stop sharing", icon: EyeOff, dialog: Withdraw }, deletion];

function useActions({ mine, orphaned }: Conversation) {
  const { canRun, isAdmin } = useSession();
  if (mine && canRun) return ownersActions;
  return orphaned && isAdmin ? orphansActions : [];
}

export function ConversationMenu({ conversation, label }: { conversation: Conversation; label: string }) {
  const actions = useActions(conversation);
  const [open, setOpen] = useState<typeof deletion>();
  return (
    <>
      <Menu label={label} icon={Ellipsis}>
        <MenuDownload
          icon={NotebookText}
          href={`/v1/conversations/${conversation.id}/notebook`}
          name="conversation.ipynb"
        >
          Export as a notebook
        </MenuDownload>
        {actions.map((action) => (
          <MenuItem key={action.label} icon={action.icon} onClick={() => setOpen(action)}>
            {action.label}
          </MenuItem>
        ))}
      </Menu>
      {open && <open.dialog conversation={conversation} onClose={() => setOpen(undefined)} />}
    </>
  );
}
