import { type ChangeEvent, type ReactNode, useId, useState } from "react";
import { useNavigate } from "react-router";
import { useCatalog } from "../api/sources";
import { FormDialog } from "../design/Dialog";
import { Options, SelectField, Switch, TextArea, TextField } from "../design/Field";
import { changeKnowledge, type Dimension, type Metric, metricsPath, replaced, withoutBlanks } from "./definitions";
import { Preview } from "./Preview";

interface FormProps<T> {
  source: string;
  /** Absent for a new one. */
  stored?: T;
  onClose: () => void;
}

type Control = HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement;

/** A definition being typed. `text`, `code` and `list` give the props of the control for one of its keys. */
function useTyped<T extends Metric | Dimension>(stored: T | undefined, blank: T) {
  const [before] = useState(stored);
  const [typed, setTyped] = useState(stored ?? blank);
  const set = (change: Partial<T>) => setTyped({ ...typed, ...change });
  const bind = (key: keyof T, parse: (value: string) => unknown) => ({
    // A list is shown with commas between its items.
    value: String(typed[key] ?? ""),
    onChange: ({ target }: ChangeEvent<Control>) => setTyped({ ...typed, [key]: parse(target.value) }),
  });
  const text = (key: keyof T) => bind(key, String);
  const code = (key: keyof T) => ({ ...text(key), className: "input mono", spellCheck: false, autoCapitalize: "off" });
  return { before, typed, set, text, code, list: (key: keyof T) => bind(key, (value) => value.split(",")) };
}

function Suggesting({ values, ...field }: Parameters<typeof TextField>[0] & { values: string[] }) {
  const id = useId();
  return (
    <>
      <TextField {...field} list={id} />
      <datalist id={id}>
        <Options values={values} />
      </datalist>
    </>
  );
}

function Bench({ preview, children }: { preview: ReactNode; children: ReactNode }) {
  return (
    <div className="bench">
      <div className="stack">{children}</div>
      <section className="stack" aria-label="Preview" aria-live="polite">
        {preview || <p className="bench-blank muted">What it gives on your data appears here as you type.</p>}
      </section>
    </div>
  );
}

const nameRule = { required: true, pattern: "[A-Za-z_]\\w*", title: "Letters, digits and _, with no digit first" };

export function MetricForm({ source, stored, onClose }: FormProps<Metric>) {
  const navigate = useNavigate();
  const tables = useCatalog(source).data ?? [];
  const { before, typed, set, text, code, list } = useTyped<Metric>(stored, { name: "" });
  const [isFormula, setIsFormula] = useState(Boolean(stored?.formula));
  const otherKind = isFormula
    ? { table: "", sql: "", time: "", balance: "", balance_by: [] }
    : { formula: "", keep_nulls: false, ...(!typed.balance && { balance_by: [] }) };
  const metric = withoutBlanks({ ...typed, ...otherKind });
  const times = tables.flatMap(({ sql_name, columns }) =>
    columns.filter(({ type }) => /^(date|timestamp)/i.test(type)).map(({ name }) => `${sql_name}.${name}`),
  );
  async function save(overwrite: boolean) {
    await changeKnowledge(source, ({ metrics }) => ({
      metrics: replaced(metrics, { before, after: metric, overwrite }),
    }));
    if (metric.name !== before?.name) await navigate(metricsPath(source, metric.name));
  }
  const isWhole = metric.formula || (metric.table && metric.sql);
  const subject = { metric: { ...metric, name: metric.name || "new_metric" } };
  return (
    <FormDialog
      title={before ? `Edit ${before.name}` : "New metric"}
      wide
      submitLabel="Save"
      onClose={onClose}
      onSubmit={(_, overwrite) => save(overwrite)}
    >
      <Bench preview={isWhole && <Preview source={source} subject={subject} />}>
        <div className="fields">
          <TextField label="Name" {...nameRule} {...text("name")} />
          <TextField label="Also called" placeholder="sales, turnover" {...list("synonyms")} />
        </div>
        <TextArea label="Description" rows={1} {...text("description")} />
        <div className="tabs">
          <button type="button" aria-pressed={!isFormula} onClick={() => setIsFormula(false)}>
            From a table
          </button>
          <button type="button" aria-pressed={isFormula} onClick={() => setIsFormula(true)}>
            From other metrics
          </button>
        </div>
        {isFormula ? (
          <TextArea label="Formula" placeholder="revenue / orders" rows={1} required {...code("formula")} />
        ) : (
          <>
            <div className="fields">
              <Suggesting label="Table" values={tables.map((table) => table.sql_name)} required {...code("table")} />
              <Suggesting label="Dated by" values={times} {...code("time")} />
            </div>
            <TextArea label="Aggregate" placeholder="sum(total)" rows={1} required {...code("sql")} />
          </>
        )}
        <TextArea label="Only rows where" placeholder="status = 'paid'" rows={1} {...code("filter")} />
        <details>
          <summary className="muted">Format, running totals and balances</summary>
          <div className="fields">
            <Suggesting label="Format" values={["$,.0f", "$,.2f", "€,.2f", ",.0f", ".1%"]} {...code("format")} />
            <Suggesting label="Window" values={["all", "year to date", "7 days", "3 months"]} {...text("window")} />
            <Suggesting label="Earlier by" values={["1 month", "1 year"]} {...text("offset")} />
            {!isFormula && (
              <SelectField label="Balance" {...text("balance")}>
                <option value="">No: every row of a period counts</option>
                <option value="last">The last rows of a period</option>
                <option value="first">The first rows of a period</option>
              </SelectField>
            )}
            {metric.balance && <TextField label="For each" placeholder="account_id" {...list("balance_by")} />}
          </div>
          <Switch
            label="Only for formulas"
            hint="It is not offered for questions."
            checked={Boolean(typed.hidden)}
            onChange={({ target }) => set({ hidden: target.checked })}
          />
        </details>
      </Bench>
    </FormDialog>
  );
}

export function DimensionForm({ source, stored, onClose }: FormProps<Dimension>) {
  const tables = useCatalog(source).data ?? [];
  const { before, typed, text, code, list } = useTyped<Dimension>(stored, { name: "", table: "", sql: "" });
  const dimension = withoutBlanks(typed);
  const columns = tables.find(({ sql_name }) => sql_name === typed.table)?.columns ?? [];
  const save = (overwrite: boolean) =>
    changeKnowledge(source, ({ dimensions }) => ({
      dimensions: replaced(dimensions, { before, after: dimension, overwrite }),
    }));
  const subject = { dimension: { ...dimension, name: dimension.name || "new_dimension" } };
  return (
    <FormDialog
      title={before ? `Edit ${before.name}` : "New dimension"}
      wide
      submitLabel="Save"
      onClose={onClose}
      onSubmit={(_, overwrite) => save(overwrite)}
    >
      <Bench preview={dimension.table && dimension.sql && <Preview source={source} subject={subject} />}>
        <div className="fields">
          <TextField label="Name" {...nameRule} {...text("name")} />
          <TextField label="Also called" placeholder="nation, market" {...list("synonyms")} />
        </div>
        <TextArea label="Description" rows={1} {...text("description")} />
        <Suggesting label="Table" values={tables.map((table) => table.sql_name)} required {...code("table")} />
        <Suggesting
          label="Column or expression"
          values={columns.map(({ name }) => `${typed.table}.${name}`)}
          required
          {...code("sql")}
        />
        <TextField
          label="Reached through"
          hint="Only where several columns lead to the table, such as flights.origin."
          {...code("via")}
        />
      </Bench>
    </FormDialog>
  );
}
