import { type ComponentProps, useEffect, useState } from "react";
import { ApiError, refusalOf, unreachable } from "../api/client";
import { saveBlob } from "../values/save";
import { Button } from "./Button";
import { Dialog } from "./Dialog";
import { ErrorNotice } from "./Notice";
import { toast } from "./Toast";

interface Failure {
  error: Error;
  retry: () => void;
}

const failures = new EventTarget();
const underWay = new Set<string>();
const slowMs = 700;

/** The name that the server gave the file, in either form of Content-Disposition. */
function nameOf(response: Response) {
  const header = response.headers.get("Content-Disposition") ?? "";
  const encoded = header.match(/filename\*=utf-8''([^;]+)/i)?.[1];
  return encoded ? decodeURIComponent(encoded) : header.match(/filename="?([^"]+)/)?.[1];
}

async function download(href: string, name?: string) {
  if (underWay.has(href)) return;
  underWay.add(href);
  const slow = setTimeout(() => toast("Preparing the download…"), slowMs);
  try {
    const response = await fetch(href);
    if (!response.ok) throw await refusalOf(response);
    saveBlob(nameOf(response) ?? name ?? "download", await response.blob());
  } catch (cause) {
    const error = cause instanceof ApiError ? cause : new Error(unreachable);
    const detail: Failure = { error, retry: () => download(href, name) };
    failures.dispatchEvent(new CustomEvent("failure", { detail }));
  } finally {
    clearTimeout(slow);
    underWay.delete(href);
  }
}

/** A link whose file the page fetches itself, because a browser does not tell why a download of its own was refused. */
export function DownloadLink({ href, name, ...rest }: ComponentProps<"a"> & { href: string; name?: string }) {
  return (
    <a
      {...rest}
      href={href}
      download={name ?? true}
      onClick={(event) => {
        event.preventDefault();
        void download(href, name);
      }}
    />
  );
}

/** Mounted once. It says why a download failed, above whatever menu or dialog began it. */
export function DownloadFailures() {
  const [failure, setFailure] = useState<Failure>();
  useEffect(() => {
    const show = (event: Event) => setFailure((event as CustomEvent<Failure>).detail);
    failures.addEventListener("failure", show);
    return () => failures.removeEventListener("failure", show);
  }, []);
  if (!failure) return null;
  function retry() {
    setFailure(undefined);
    failure?.retry();
  }
  return (
    <Dialog title="The download failed" onClose={() => setFailure(undefined)}>
      <ErrorNotice error={failure.error} actions={<Button onClick={retry}>Try again</Button>} />
    </Dialog>
  );
}
