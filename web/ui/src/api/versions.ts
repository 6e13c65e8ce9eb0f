import { useQuery } from "@tanstack/react-query";

/** Something stored, with the ETag that a save names so as not to replace a later version. */
export interface Versioned<T> {
  value: T;
  etag: string;
}

export async function versioned<T>(call: Promise<{ data?: T; response: Response }>): Promise<Versioned<T>> {
  const { data, response } = await call;
  // A proxy that compresses a reply marks its ETag as weak, and a weak one never matches.
  return { value: data as T, etag: response.headers.get("ETag")?.replace(/^W\//, "") ?? "" };
}

/** Reads what a dialog is about to edit, once: a later reading would hide that someone else has saved since. */
export function useVersionToEdit<T>(key: string[], read: () => Promise<{ data?: T; response: Response }>) {
  return useQuery({
    queryKey: ["version-to-edit", ...key],
    staleTime: Number.POSITIVE_INFINITY,
    gcTime: 0,
    queryFn: () => versioned(read()),
  });
}

/** The headers of a save that may replace only this version, or with none, that may only create. */
export function replacing(etag: string | undefined, overwrite = false) {
  if (overwrite) return {};
  return etag === undefined ? { "If-None-Match": "*" } : { "If-Match": etag };
}
