import { Upload } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { Empty } from "./States";

interface FilePickerProps {
  label: string;
  accept?: string;
  multiple?: boolean;
  onFiles: (files: File[]) => void;
  children: (open: () => void) => ReactNode;
}

export function FilePicker({ label, onFiles, children, ...input }: FilePickerProps) {
  const ref = useRef<HTMLInputElement>(null);
  return (
    <>
      {children(() => ref.current?.click())}
      <input
        ref={ref}
        type="file"
        hidden
        aria-label={label}
        {...input}
        onChange={(event) => {
          const files = [...(event.target.files ?? [])];
          // Without this, choosing the same file again fires no event.
          event.target.value = "";
          if (files.length > 0) onFiles(files);
        }}
      />
    </>
  );
}

/** Makes the whole window a drop target while it is mounted. */
export function DropTarget(props: { title: string; children: ReactNode; onFiles: (files: File[]) => void }) {
  const [depth, setDepth] = useState(0);
  const handle = useEffectEvent((event: DragEvent) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (event.type === "dragenter") setDepth((current) => current + 1);
    if (event.type === "dragleave") setDepth((current) => Math.max(0, current - 1));
    if (event.type === "drop") {
      setDepth(0);
      if (event.dataTransfer.files.length > 0) props.onFiles([...event.dataTransfer.files]);
    }
  });
  useEffect(() => {
    const mounted = new AbortController();
    for (const type of ["dragenter", "dragover", "dragleave", "drop"] as const) {
      window.addEventListener(type, (event) => handle(event), { signal: mounted.signal });
    }
    return () => mounted.abort();
  }, []);
  if (depth === 0) return null;
  return (
    <div className="drop-veil">
      <Empty icon={Upload} title={props.title}>
        {props.children}
      </Empty>
    </div>
  );
}
