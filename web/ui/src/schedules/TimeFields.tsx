import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useId } from "react";
import { api, body } from "../api/client";
import { Options, SelectField, TextField } from "../design/Field";
import { ErrorNotice } from "../design/Notice";
import { cronOf, type Recurrence } from "./recurrence";
import { capitalized, formatDue } from "./schedules";

const repeats = {
  hour: "Every hour",
  day: "Every day",
  weekday: "Every weekday",
  week: "Every week",
  month: "Every month",
  cron: "Other (cron)",
};
const weekdays = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
/** Later dates would leave out some months. */
const dates = Array.from({ length: 28 }, (_, index) => String(index + 1));
const zones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];

function NextTimes({ cron, zone }: { cron: string; zone: string }) {
  const timetable = useQuery({
    queryKey: ["timetable", cron, zone],
    placeholderData: keepPreviousData,
    queryFn: async () => {
      const { words, next } = await body(api.GET("/v1/timetable", { params: { query: { cron, time_zone: zone } } }));
      return { words, next: next.slice(0, 3).map((time) => formatDue(time, zone)) };
    },
  });
  if (timetable.error) return <ErrorNotice error={timetable.error} />;
  return (
    <div className="next-times" role="status" aria-label="Next times">
      <strong>{timetable.data && capitalized(timetable.data.words)}</strong>
      <span className="muted small">{timetable.data && `Next: ${timetable.data.next.join(" · ")}`}</span>
    </div>
  );
}

interface TimeFieldsProps {
  label: string;
  recurrence: Recurrence;
  zone: string;
  onChange: (change: { recurrence?: Recurrence; zone?: string }) => void;
}

export function TimeFields({ label, recurrence, zone, onChange }: TimeFieldsProps) {
  const zoneList = useId();
  const { repeat } = recurrence;
  const bound = (field: keyof Recurrence) => ({
    value: recurrence[field],
    onChange({ target }: { target: { value: string } }) {
      // Whoever turns to cron starts from the times that they had.
      const cron = recurrence.time ? cronOf(recurrence) : recurrence.cron;
      onChange({ recurrence: { ...recurrence, cron, [field]: target.value } });
    },
  });
  const complete = zone !== "" && (repeat === "cron" ? recurrence.cron.trim() : repeat === "hour" || recurrence.time);
  return (
    <>
      <div className="fields">
        <SelectField label={label} {...bound("repeat")}>
          {Object.entries(repeats).map(([value, words]) => (
            <option key={value} value={value}>
              {words}
            </option>
          ))}
        </SelectField>
        {repeat === "week" && (
          <SelectField label="On" {...bound("weekday")}>
            {weekdays.map((name, index) => (
              <option key={name} value={(index + 1) % 7}>
                {name}
              </option>
            ))}
          </SelectField>
        )}
        {repeat === "month" && (
          <SelectField label="On day" {...bound("date")}>
            <Options values={dates} />
          </SelectField>
        )}
        {repeat === "cron" && <TextField label="Cron expression" className="input mono" required {...bound("cron")} />}
        {repeat !== "cron" && repeat !== "hour" && <TextField label="At" type="time" required {...bound("time")} />}
        <TextField
          label="Time zone"
          list={zoneList}
          required
          spellCheck={false}
          value={zone}
          onChange={(event) => onChange({ zone: event.target.value.trim() })}
        />
        <datalist id={zoneList}>
          <Options values={zones} />
        </datalist>
      </div>
      {complete && <NextTimes cron={cronOf(recurrence)} zone={zone} />}
    </>
  );
}
