import { useId, useState } from "react";

/** The server reads these in the source's calendar each time that it runs, so they move on by themselves. */
const relativeDates: Record<string, string> = {
  today: "Today",
  yesterday: "Yesterday",
  "today-7d": "7 days ago",
  "today-30d": "30 days ago",
  "today-90d": "90 days ago",
  week_start: "Start of this week",
  "week_start-1w": "Start of last week",
  month_start: "Start of this month",
  "month_start-1m": "Start of last month",
  "month_start-12m": "Start of the month a year ago",
  quarter_start: "Start of this quarter",
  "quarter_start-1q": "Start of last quarter",
  year_start: "Start of this year",
  "year_start-1y": "Start of last year",
  fiscal_year_start: "Start of this fiscal year",
};

const fixed = "fixed";
const written = "written";

function kindOf(value: string) {
  if (Object.hasOwn(relativeDates, value)) return value;
  return /^(\d{4}-\d\d-\d\d)?$/.test(value) ? fixed : written;
}

interface DateFieldProps {
  label: string;
  name: string;
  defaultValue: string;
  required: boolean;
}

/** A day of the calendar, or one that is relative to today. Its form gets either as text. */
export function DateField({ label, defaultValue, ...input }: DateFieldProps) {
  const id = useId();
  const [kind, setKind] = useState(kindOf(defaultValue));
  const typed = kind === fixed || kind === written;
  return (
    <div className="field date-field">
      <label htmlFor={id}>{label}</label>
      <div className="row">
        <select
          className="input"
          {...(typed ? { "aria-label": "Kind of date" } : { id, name: input.name })}
          value={kind}
          onChange={(event) => setKind(event.target.value)}
        >
          <option value={fixed}>Date</option>
          {Object.entries(relativeDates).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
          <option value={written}>Other…</option>
        </select>
        {typed && (
          <input
            key={kind}
            id={id}
            className="input"
            {...input}
            {...(kind === fixed ? { type: "date" } : { placeholder: "month_start-3m" })}
            defaultValue={kind === kindOf(defaultValue) ? defaultValue : ""}
          />
        )}
      </div>
    </div>
  );
}
