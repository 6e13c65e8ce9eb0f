import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "./Button";
import { toast } from "./Toast";

export function CopyButton({ text, label }: { text: string; label: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), 1500);
    } catch {
      toast("The browser allows copying only over HTTPS or on localhost. Select the text instead.");
    }
  }
  return <IconButton label={label} icon={copied ? Check : Copy} onClick={copy} />;
}

export function CopyField({ text, label }: { text: string; label: string }) {
  return (
    <div className="row">
      <input className="input mono" readOnly aria-label={label} value={text} onFocus={(e) => e.target.select()} />
      <CopyButton text={text} label="Copy" />
    </div>
  );
}
