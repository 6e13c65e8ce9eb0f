import { useId } from "react";
import { Options, SelectField, TextField } from "../design/Field";
import { Section } from "../shell/Page";
import { cellWriter } from "../values/cells";
import type { Knowledge } from "./knowledge";

const zones = ["UTC", ...Intl.supportedValuesOf("timeZone").filter((zone) => zone !== "UTC")];
const commonLocales = "en-US en-GB en-IN de-DE de-CH es-ES es-MX fr-FR it-IT ja-JP nl-NL pl-PL pt-BR sv-SE zh-CN".split(
  " ",
);
const languageNames = new Intl.DisplayNames("en", { type: "language" });
const months = Array.from({ length: 12 }, (_, index) => new Date(2000, index).toLocaleString("en", { month: "long" }));

function sampleOf(locale: string) {
  try {
    const spell = (value: string, type: string) => cellWriter([value], type, { locale })(value);
    return `${spell("9551.50", "decimal")} and ${spell("2024-03-31", "date")}`;
  } catch {
    return "A language and a country, such as de-DE.";
  }
}

export function CalendarFields({
  knowledge,
  onChange,
}: {
  knowledge: Knowledge;
  onChange: (change: Knowledge) => void;
}) {
  const list = useId();
  return (
    <Section
      title="Calendar and language"
      hint="They hold for queries, answers, charts and tables, whoever asks and from wherever."
    >
      <div className="fields">
        <TextField
          label="Time zone"
          hint="Where days and months begin."
          placeholder="The source's own"
          list={`${list}-zones`}
          spellCheck={false}
          value={knowledge.time_zone ?? ""}
          onChange={(event) => onChange({ time_zone: event.target.value.trim() || undefined })}
        />
        <TextField
          label="Locale"
          hint={sampleOf(knowledge.locale || "en-US")}
          placeholder="en-US"
          list={`${list}-locales`}
          spellCheck={false}
          value={knowledge.locale ?? ""}
          onChange={(event) => onChange({ locale: event.target.value.trim() || undefined })}
        />
        <SelectField
          label="Fiscal year starts in"
          value={knowledge.fiscal_year_start || 1}
          onChange={(event) => onChange({ fiscal_year_start: Number(event.target.value) })}
        >
          {months.map((name, index) => (
            <option key={name} value={index + 1}>
              {name}
            </option>
          ))}
        </SelectField>
      </div>
      <datalist id={`${list}-zones`}>
        <Options values={zones} />
      </datalist>
      <datalist id={`${list}-locales`}>
        {commonLocales.map((tag) => (
          <option key={tag} value={tag} label={languageNames.of(tag)} />
        ))}
      </datalist>
    </Section>
  );
}
