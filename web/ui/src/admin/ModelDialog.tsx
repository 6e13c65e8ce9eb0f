import { FlaskConical, List } from "lucide-react";
import { type ChangeEvent, useId, useState } from "react";
import { api, body, byName, refresh } from "../api/client";
import { replacing, type Versioned, versioned } from "../api/versions";
import { Button } from "../design/Button";
import { FormDialog } from "../design/Dialog";
import { Options, SelectField, Switch, TextField } from "../design/Field";
import { ErrorNotice, Notice } from "../design/Notice";
import { toast } from "../design/Toast";
import { useAction } from "../design/useAction";
import { useSession } from "../session/session";
import { plural } from "../values/format";
import { describeTest, type Model, presets, useModels } from "./connectedModels";

const numbers = ["context_tokens", "reply_tokens", "timeout_seconds", "input_price", "output_price"] as const;

/** The form's fields, with numbers as they were typed. */
type Draft = Omit<Model, (typeof numbers)[number]> & Partial<Record<(typeof numbers)[number], string | number>>;

function modelOf(draft: Draft): Model {
  const typed = numbers.map((field) => [field, `${draft[field] ?? ""}` === "" ? undefined : Number(draft[field])]);
  const texts = { name: draft.name?.trim(), base_url: draft.base_url.trim(), model: draft.model?.trim() };
  return { ...draft, ...texts, ...Object.fromEntries(typed) };
}

async function giveToPlan(plan: string, model: string) {
  const { value, etag } = await versioned(api.GET("/v1/admin/plans/{name}", byName(plan)));
  await api.PUT("/v1/admin/plans/{name}", { ...byName(plan), headers: replacing(etag), body: { ...value, model } });
}

export function ModelDialog({ stored, onClose }: { stored?: Versioned<Model>; onClose: () => void }) {
  const session = useSession();
  const plan = session.service_plan.name ?? "default";
  const taken = useModels().data?.map((model) => model.name);
  const [draft, setDraft] = useState<Draft>(stored?.value ?? { base_url: "" });
  const [provider, setProvider] = useState(presets.find(({ baseUrl }) => baseUrl === draft.base_url));
  const [useOnPlan, setUseOnPlan] = useState(!stored && !session.model.available);
  const listId = useId();
  // A new model borrows no key from a saved one that happens to have its name.
  const sent = () => ({ ...modelOf(draft), api_key: draft.api_key ?? (stored ? undefined : "") });
  const test = useAction({
    meta: { inlineError: true },
    mutationFn: () => body(api.POST("/v1/admin/model-tests", { body: sent() })),
  });
  const list = useAction({
    meta: { inlineError: true },
    mutationFn: async () => (await body(api.POST("/v1/admin/model-lists", { body: sent() }))).items,
  });

  function edit(change: Partial<Draft>) {
    setDraft({ ...draft, ...change });
    test.reset();
    if ("base_url" in change || "api_key" in change) list.reset();
  }
  const text = (field: "name" | "base_url" | (typeof numbers)[number]) => ({
    value: draft[field] ?? "",
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => edit({ [field]: target.value }),
    autoComplete: "off",
  });
  const toggle = (field: "vision" | "small") => ({
    checked: draft[field] ?? false,
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => edit({ [field]: target.checked }),
  });
  function chooseProvider(label: string) {
    const preset = presets.find((candidate) => candidate.label === label);
    setProvider(preset);
    edit({ base_url: preset?.baseUrl ?? "", context_tokens: preset?.contextTokens });
  }
  function chooseModel(model: string) {
    const context = list.data?.find(({ name }) => name === model)?.context_tokens;
    edit(context && context >= 4096 ? { model, context_tokens: context } : { model });
  }
  async function save(_: unknown, overwrite: boolean) {
    const model = sent();
    const name = model.name ?? "";
    if (!stored && taken?.includes(name)) throw new Error(`The model ${name} exists already.`);
    const headers = replacing(stored?.etag, overwrite);
    await api.PUT("/v1/admin/models/{name}", { ...byName(name), headers, body: model });
    if (useOnPlan) {
      await giveToPlan(plan, name).catch((error) => toast(`Saved, but ${plan} does not use it: ${error.message}`));
    }
    await refresh("models", "session", "service-plans", "service-plan");
  }

  const price = { type: "number", min: 0, max: 100_000, step: "any", hint: "US dollars for a million tokens" };
  return (
    <FormDialog
      wide
      title={stored ? `Edit ${stored.value.name}` : "Connect a model"}
      submitLabel="Save"
      onClose={onClose}
      onSubmit={save}
      extraAction={
        <Button icon={FlaskConical} busy={test.isPending} onClick={() => test.mutate()}>
          Test
        </Button>
      }
    >
      <div className="fields">
        <TextField label="Name in Quern" required readOnly={Boolean(stored)} {...text("name")} />
        <SelectField label="Provider" value={provider?.label ?? ""} onChange={(e) => chooseProvider(e.target.value)}>
          <option value="">Any OpenAI-compatible server</option>
          <Options values={presets.map(({ label }) => label)} />
        </SelectField>
      </div>
      <TextField
        label="Address"
        type="url"
        required
        placeholder="https://llm.example.com/v1"
        hint={provider?.hint}
        {...text("base_url")}
      />
      <div className="model-choice">
        <TextField
          label="API key"
          type="password"
          autoComplete="new-password"
          placeholder={
            draft.has_key ? "Stored. Type to replace it" : "If the server wants one. It is never shown again"
          }
          value={draft.api_key ?? ""}
          onChange={({ target }) => edit({ api_key: target.value || (draft.has_key ? undefined : "") })}
        />
        {draft.has_key && <Button onClick={() => edit({ api_key: "", has_key: false })}>Remove the key</Button>}
      </div>
      <div className="model-choice">
        <TextField
          label="Model"
          required
          autoComplete="off"
          list={listId}
          placeholder={list.data ? `Choose among ${plural(list.data.length, "model")}` : "Its name at the server"}
          value={draft.model ?? ""}
          onChange={({ target }) => chooseModel(target.value)}
        />
        <Button icon={List} busy={list.isPending} onClick={() => list.mutate()}>
          Fetch the list
        </Button>
      </div>
      <datalist id={listId}>
        <Options values={[...new Set(list.data?.map(({ name }) => name))]} />
      </datalist>
      <ErrorNotice error={list.error} />
      <div className="fields">
        <TextField
          label="Context"
          type="number"
          min={4096}
          hint="Tokens"
          placeholder="44000"
          {...text("context_tokens")}
        />
        <TextField
          label="Reply cap"
          type="number"
          min={256}
          hint="Tokens, thinking included"
          placeholder="Automatic"
          {...text("reply_tokens")}
        />
        <TextField
          label="Timeout"
          type="number"
          min={1}
          hint="Seconds"
          placeholder="600"
          {...text("timeout_seconds")}
        />
      </div>
      <div className="fields">
        <TextField label="Input price" {...price} {...text("input_price")} />
        <TextField label="Output price" {...price} {...text("output_price")} />
      </div>
      <div className="fields">
        <Switch label="Small model" hint="It writes SQL alone. Quern words the answer." {...toggle("small")} />
        <Switch label="Takes images" hint="Otherwise it reads them through OCR." {...toggle("vision")} />
      </div>
      {!stored && (
        <Switch
          label={`Use it on the service plan ${plan}`}
          hint="Questions and schemas of that plan's tenants then go to this server."
          checked={useOnPlan}
          onChange={({ target }) => setUseOnPlan(target.checked)}
        />
      )}
      <ErrorNotice error={test.error} />
      {test.data && <Notice tone="good">{describeTest(test.data)}</Notice>}
    </FormDialog>
  );
}
