import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Save, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { api, body } from "../api/client";
import { Button } from "../design/Button";
import { ErrorNotice } from "../design/Notice";
import { Loaded } from "../design/States";
import { humanize } from "../values/format";
import { Chart, type ChartProps } from "./Chart";
import { ChartEditor } from "./ChartEditor";
import { type ChartKeeper, type Editing, editingOf, type Hint, withMark } from "./hints";

export interface Charted {
  chart: Record<string, unknown> | null;
  note: string;
}

function MarkPicker({ editing: { mark, marks, drawable }, onPick }: { editing: Editing; onPick: (m: string) => void }) {
  const others = (drawable ?? []).filter((name) => !marks.includes(name));
  const options = (names: string[]) =>
    names.map((name) => (
      <option key={name} value={name}>
        {humanize(name)}
      </option>
    ));
  return (
    <select className="input compact" aria-label="Chart type" value={mark} onChange={(e) => onPick(e.target.value)}>
      {options(marks)}
      {others.length > 0 && <optgroup label="Also possible">{options(others)}</optgroup>}
    </select>
  );
}

interface StepChartProps {
  runId: string;
  stepId: string;
  name: string;
  /** The chart that came with the run. Without it, the server's rules choose one. */
  given?: Charted;
  /** Its index, if it is one of the run's blocks. */
  block?: number;
  keeper?: ChartKeeper;
  onPoint?: ChartProps["onPoint"];
  /** More controls for its bar. */
  children?: ReactNode;
}

export function StepChart({ runId, stepId, name, given, block, keeper, onPoint, children }: StepChartProps) {
  const [wish, setWish] = useState<Hint>();
  const [editorShown, setEditorShown] = useState(false);
  const drawn = useQuery<Charted>({
    queryKey: ["chart", runId, stepId, wish],
    enabled: Boolean(wish || !given),
    staleTime: Number.POSITIVE_INFINITY,
    placeholderData: keepPreviousData,
    queryFn() {
      const params = { path: { id: runId, name: stepId }, query: wish && { ...wish, exact: true } };
      return body(api.GET("/v1/runs/{id}/steps/{name}/chart", { params }));
    },
  });
  const keep = useMutation({
    // One at a time, so that the last change is the one that stays.
    scope: { id: `chart of ${runId}` },
    mutationFn: async (hint: Hint) => keeper?.keep({ ...hint, step: name, block }),
  });
  function change(hint: Hint) {
    setWish(hint);
    if (keeper && !keeper.label) keep.mutate(hint);
  }
  const unsaved = keeper?.label && wish && !(keep.isSuccess && keep.variables === wish);
  const undo = wish && <Button onClick={() => setWish(undefined)}>Undo</Button>;

  if (wish && drawn.error) return <ErrorNotice error={drawn.error} actions={undo} />;
  return (
    <Loaded query={{ ...drawn, data: wish ? (drawn.data ?? given) : (given ?? drawn.data) }}>
      {({ chart, note }) => {
        if (!chart) {
          return (
            <p className="grid-empty muted">
              {note || "This table has nothing to chart."} {undo}
            </p>
          );
        }
        const editing = editingOf(chart);
        // Half of a range is not drawn, and must stay chosen until its other half is.
        const hint = drawn.isFetching && wish ? wish : { low: wish?.low, high: wish?.high, ...editing?.hint };
        return (
          <Chart
            spec={chart}
            name={name}
            note={note}
            onPoint={onPoint}
            panel={editorShown && editing?.columns && <ChartEditor editing={editing} hint={hint} onChange={change} />}
          >
            {editing && <MarkPicker editing={editing} onPick={(mark) => change(withMark(hint, mark))} />}
            {editing?.columns && (
              <Button
                variant="quiet"
                icon={SlidersHorizontal}
                aria-expanded={editorShown}
                onClick={() => setEditorShown(!editorShown)}
              >
                <span className="wide-only">Adjust</span>
              </Button>
            )}
            {children}
            {unsaved && (
              <Button variant="primary" icon={Save} busy={keep.isPending} onClick={() => keep.mutate(wish)}>
                {keeper.label}
              </Button>
            )}
          </Chart>
        );
      }}
    </Loaded>
  );
}
