import { Check, RotateCcw, Save } from "lucide-react";
import { useSearchParams } from "react-router";
import { ParameterField, type Values } from "../analyses/ParameterForm";
import { isOptional, isRequired } from "../analyses/parameters";
import { Button } from "../design/Button";
import { valuesOf } from "../design/Dialog";
import { useAction } from "../design/useAction";
import { columnTitle } from "../values/format";
import type { Report } from "./reports";
import type { Edit } from "./useEditedReport";
import "../analyses/analyses.css";

/** The filters that were set. They live in the address, so a link opens the same view. */
export function useFilters(report: Report): Values {
  const [search] = useSearchParams();
  return Object.fromEntries([...search].filter(([name]) => report.parameters.some((filter) => filter.name === name)));
}

export function Filters({ report, edit }: { report: Report; edit: Edit }) {
  const [, setSearch] = useSearchParams();
  const set = useFilters(report);
  const keep = useAction({
    mutationFn: () => edit({ params: { ...report.params, ...set } }),
    onSuccess: () => setSearch({}),
  });
  const forget = useAction({ mutationFn: () => edit({ params: undefined }) });
  if (report.parameters.length === 0) return null;
  const isSet = Object.keys(set).length > 0;

  function apply(form: HTMLFormElement) {
    const value = valuesOf(form);
    const changed = report.parameters.filter((filter) => value(filter.name) !== String(filter.default ?? ""));
    // Only of text is the empty one a value. Otherwise it leaves each part to its default.
    const given = changed.filter((filter) => value(filter.name) !== "" || (filter.type === "text" && !filter.varies));
    setSearch(Object.fromEntries(given.map(({ name }) => [name, value(name)])));
  }
  return (
    <form
      key={JSON.stringify([set, report.parameters])}
      className="parameter-form"
      aria-label="Filters"
      onSubmit={(event) => {
        event.preventDefault();
        apply(event.currentTarget);
      }}
    >
      {report.parameters.map((filter) => (
        <ParameterField
          key={filter.name}
          parameter={filter}
          label={columnTitle(filter.name)}
          defaultValue={Object.hasOwn(set, filter.name) ? set[filter.name] : String(filter.default ?? "")}
          required={isRequired(filter) && !filter.varies}
          placeholder={filter.varies ? "Each part's own" : isOptional(filter) ? "Any" : undefined}
        />
      ))}
      <Button type="submit" icon={Check}>
        Apply
      </Button>
      {isSet && (
        <Button variant="quiet" icon={RotateCcw} onClick={() => setSearch({})}>
          Reset
        </Button>
      )}
      {report.can_change && isSet && (
        <Button variant="quiet" icon={Save} busy={keep.isPending} onClick={() => keep.mutate()}>
          Save as the defaults
        </Button>
      )}
      {report.can_change && !isSet && report.params && (
        <Button variant="quiet" busy={forget.isPending} onClick={() => forget.mutate()}>
          Use the analyses' defaults
        </Button>
      )}
    </form>
  );
}
