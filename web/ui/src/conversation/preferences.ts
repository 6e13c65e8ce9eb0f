import type { RunRequest } from "../api/runs";
import { useStored } from "../design/useStored";
import { useSession } from "../session/session";

/** The Chart and Thorough switches. They hold for every way of asking, until they are changed. */
export function useSwitches() {
  const [noChart, setNoChart] = useStored(localStorage, "quern.no-chart");
  const [thorough, setThorough] = useStored(localStorage, "quern.thorough");
  const options = { chart: !noChart, effort: thorough ? "thorough" : "normal" } satisfies RunRequest;
  return {
    options,
    toggleChart: () => setNoChart(noChart ? "" : "on"),
    toggleThorough: () => setThorough(thorough ? "" : "on"),
  };
}

/** Unsent words, which this tab keeps over a reload for the person who typed them. `place` names their box. */
export function useDraft(place: string) {
  const { tenant, name } = useSession();
  const key = JSON.stringify(["quern.draft", tenant, name, place]);
  const [text, setText] = useStored(sessionStorage, key);
  return {
    text,
    setText,
    /** Empties the box, unless more was typed while `sent` was on its way. */
    clear: (sent: string) => sessionStorage.getItem(key) === sent && setText(""),
  };
}
