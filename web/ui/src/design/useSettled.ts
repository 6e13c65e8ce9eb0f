import { useEffect, useState } from "react";

/** Text that is being typed, as it stood at the last pause. */
export function useSettled(text: string, pauseMs: number) {
  const [settled, setSettled] = useState(text);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(text), pauseMs);
    return () => clearTimeout(timer);
  }, [text, pauseMs]);
  return settled;
}
