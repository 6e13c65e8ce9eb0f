import { useEffect } from "react";

/** Has the browser ask before a reload or a closed tab drops what was typed. */
export function useUnloadWarning(unsaved: boolean) {
  useEffect(() => {
    if (!unsaved) return;
    const warn = (event: Event) => event.preventDefault();
    window.addEventListener("beforeunload", warn);
    return () => window.removeEventListener("beforeunload", warn);
  }, [unsaved]);
}

export function confirmDiscard() {
  return window.confirm("Leave without saving your changes?");
}
