import { useSyncExternalStore } from "react";

const changes = new EventTarget();

function subscribe(notify: () => void) {
  changes.addEventListener("change", notify);
  return () => changes.removeEventListener("change", notify);
}

/** Text that outlives a reload, shared by every component that names the same key. It is empty until it is set. */
export function useStored(storage: Storage, key: string) {
  const text = useSyncExternalStore(subscribe, () => storage.getItem(key) ?? "");
  function set(next: string) {
    if (next) storage.setItem(key, next);
    else storage.removeItem(key);
    changes.dispatchEvent(new Event("change"));
  }
  return [text, set] as const;
}
