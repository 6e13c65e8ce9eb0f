const locale = "en";

export function formatCount(count: number) {
  return count.toLocaleString(locale);
}

export function formatCompact(count: number) {
  return count.toLocaleString(locale, { notation: "compact" });
}

export function plural(count: number, noun: string) {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatDuration(ms: number) {
  if (ms < 1) return "<1 ms";
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function formatBytes(bytes: number) {
  const units = ["B", "KB", "MB", "GB"];
  const power = Math.min(units.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${(bytes / 1024 ** power).toLocaleString(locale, { maximumFractionDigits: 1 })} ${units[power]}`;
}

export function formatMoment(iso: string) {
  return new Date(iso).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

const unitSeconds = [
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;

export function formatRelative(iso: string) {
  const seconds = (Date.parse(iso) - Date.now()) / 1000;
  const unit = unitSeconds.find(([, size]) => Math.abs(seconds) >= size);
  if (!unit) return seconds > 5 ? "in under a minute" : "just now";
  return new Intl.RelativeTimeFormat(locale).format(Math.round(seconds / unit[1]), unit[0]);
}

/** "JOIN_FANOUT" becomes "Join fanout". */
export function humanize(code: string) {
  const words = code.toLowerCase().replaceAll("_", " ");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** "order_count" becomes "Order count". Capitals stay, as in "MRR". */
export function columnTitle(name: string) {
  const words = name.replaceAll("_", " ").trim() || name;
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** A name that is safe in an address and as a file name. Latin letters lose their accents; other scripts are kept. */
export function slug(text: string) {
  const plain = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/(?<=[a-z])\p{M}+/gu, "")
    .normalize("NFC");
  const words = plain.match(/[\p{L}\p{Nd}][\p{L}\p{M}\p{Nd}]*/gu) ?? [];
  return [...words.slice(0, 6).join("-")].slice(0, 48).join("").replace(/-$/, "");
}

/** US dollars. One call costs less than a cent, so such an amount keeps two digits of its own. */
export function formatCost(dollars: number) {
  const digits = dollars > 0 && dollars < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}
