import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { replacing, type Versioned } from "../api/versions";
import { useAction } from "./useAction";

interface Editable<T, Edits> {
  queryKey: string[];
  queryFn: () => Promise<Versioned<T>>;
  /** Stores `base` with the edits laid over it, and sends these headers. */
  write: (base: T, edits: Edits, headers: ReturnType<typeof replacing>) => Promise<unknown>;
}

/**
 * The unsaved edits of a page with a SaveBar. A save is refused if someone else has saved since the first edit. To save
 * over theirs is to lay the edits over their version, so that the parts which only they changed are kept.
 */
export function useEdits<T, Edits extends object>({ queryKey, queryFn, write }: Editable<T, Edits>) {
  const stored = useQuery({ queryKey, queryFn });
  const [draft, setDraft] = useState<{ base: Versioned<T>; edits: Edits }>();
  const save = useAction({
    meta: { inlineError: true },
    async mutationFn(overwrite: boolean) {
      if (!draft) return;
      const base = overwrite ? await queryFn() : draft.base;
      await write(base.value, draft.edits, replacing(base.etag));
      await stored.refetch();
      setDraft(undefined);
    },
  });
  function edit(edits: Edits) {
    const base = draft?.base ?? stored.data;
    if (base) setDraft({ base, edits: { ...draft?.edits, ...edits } });
  }
  function discard() {
    setDraft(undefined);
    save.reset();
    void stored.refetch();
  }
  return {
    stored,
    edits: draft?.edits,
    edit,
    discard,
    save: () => save.mutate(false),
    bar: { busy: save.isPending, error: save.error, onDiscard: discard, onOverwrite: () => save.mutate(true) },
  };
}
