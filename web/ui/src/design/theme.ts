import { useSyncExternalStore } from "react";

export type Theme = "system" | "light" | "dark";

const storageKey = "quern.theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const changes = new EventTarget();

export function setTheme(theme: Theme) {
  localStorage.setItem(storageKey, theme);
  applyStoredTheme();
  changes.dispatchEvent(new Event("change"));
}

export function applyStoredTheme() {
  document.documentElement.dataset.theme = localStorage.getItem(storageKey) ?? "system";
}

function subscribe(notify: () => void) {
  const subscribed = new AbortController();
  for (const source of [systemDark, changes]) source.addEventListener("change", notify, subscribed);
  return () => subscribed.abort();
}

function isDark() {
  const theme = document.documentElement.dataset.theme;
  return theme === "dark" || (theme !== "light" && systemDark.matches);
}

export function useDark() {
  return useSyncExternalStore(subscribe, isDark);
}
