import { useMutation, useQuery } from "@tanstack/react-query";
import { ArrowUp, Pencil, Plus } from "lucide-react";
import { api, body, refresh, type Schemas } from "../api/client";
import { replacing, type Versioned, versioned } from "../api/versions";
import { IconButton } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { CopyField } from "../design/CopyButton";
import { FormDialog, type FormValues } from "../design/Dialog";
import { Options, SelectField, Switch, TextField } from "../design/Field";
import { Notice } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { toast } from "../design/Toast";
import { useSignInMethods } from "../session/signOn";
import { Section } from "../shell/Page";
import { AccessFields, accessColumns, accessOf } from "./Access";
import { useTenants } from "./Tenants";

type Settings = Schemas["SignOnSettings"];
type Rule = Required<Schemas["GroupRule"]>;
type Stored = Versioned<Settings>;

async function save({ value, etag }: Stored, change: Partial<Settings>) {
  try {
    const saved = await body(api.PUT("/v1/admin/sign-on", { headers: replacing(etag), body: { ...value, ...change } }));
    if (saved.warnings) toast(saved.warnings.map(({ message }) => message).join(" "));
  } finally {
    await refresh("sign-on", "sign-in-methods", "members");
  }
}

function Provider() {
  const provider = useQuery({
    queryKey: ["sign-on-provider"],
    queryFn: () => body(api.GET("/v1/admin/sign-on/provider")),
  });
  return (
    <Loaded query={provider}>
      {({ issuer, client_id, redirect_url, audience, problem }) => (
        <div className="card padded stack">
          <Notice tone={problem ? "danger" : "good"} title={`${issuer} ${problem ? "cannot be used" : "answers"}`}>
            {problem || `Quern's client id is ${client_id}. Only a sign-in tests it and its secret.`}
          </Notice>
          {Object.entries({ "Redirect address": redirect_url, "Audience of agents' access tokens": audience }).map(
            ([label, text]) => (
              <div key={label} className="field">
                <strong className="small">{label}</strong>
                <CopyField label={label} text={text} />
              </div>
            ),
          )}
        </div>
      )}
    </Loaded>
  );
}

function RuleDialog({ stored, rule, onClose }: { stored: Stored; rule?: Rule; onClose: () => void }) {
  const tenants = useTenants();
  function submit(value: FormValues) {
    const wanted = { group: value("group").trim(), tenant: value("tenant"), ...accessOf(value) };
    const { rules } = stored.value;
    return save(stored, { rules: rule ? rules.map((other) => (other === rule ? wanted : other)) : [...rules, wanted] });
  }
  return (
    <FormDialog title={rule ? "Edit a rule" : "Add a rule"} submitLabel="Save" onClose={onClose} onSubmit={submit}>
      <TextField
        label="Group"
        hint="Exactly as the provider writes it in its tokens: a name, a path or an id."
        name="group"
        defaultValue={rule?.group}
        autoComplete="off"
        required
      />
      <Loaded query={tenants}>
        {(items) => (
          <SelectField label="Tenant" name="tenant" defaultValue={rule?.tenant ?? "default"}>
            <Options values={items.map(({ name }) => name)} />
          </SelectField>
        )}
      </Loaded>
      <AccessFields {...rule} />
    </FormDialog>
  );
}

const nameOf = (rule: Rule) => `the rule for ${rule.group} in ${rule.tenant}`;

function Rules({ stored, hasProvider }: { stored: Stored; hasProvider: boolean }) {
  const rules = stored.value.rules as Rule[];
  const change = useMutation({ mutationFn: (wanted: Partial<Settings>) => save(stored, wanted) });
  function actions(rule: Rule) {
    const at = rules.indexOf(rule);
    const others = rules.filter((other) => other !== rule);
    const moveUp = () => change.mutate({ rules: [...others.slice(0, at - 1), rule, ...others.slice(at - 1)] });
    return (
      <>
        {at > 0 && <IconButton label={`Move ${nameOf(rule)} up`} icon={ArrowUp} onClick={moveUp} />}
        <Opener label={`Edit ${nameOf(rule)}`} icon={Pencil} iconOnly>
          {(close) => <RuleDialog stored={stored} rule={rule} onClose={close} />}
        </Opener>
        <Confirm verb="Remove" what={nameOf(rule)} onConfirm={() => save(stored, { rules: others })}>
          Members whom only this rule lets in are suspended at once. What is theirs is kept.
        </Confirm>
      </>
    );
  }
  const add = (
    <Opener label="Add a rule" icon={Plus} variant="primary">
      {(close) => <RuleDialog stored={stored} onClose={close} />}
    </Opener>
  );
  return (
    <>
      <Section
        title="Groups"
        hint="In each tenant a person gets the highest role that their groups give. Of equal rules, the first counts."
        action={add}
      >
        <Records<Rule>
          label="Rules for groups"
          items={rules}
          keyOf={nameOf}
          empty="No rules yet. Until there is one, only members whom an admin has added can sign in."
          columns={[
            { title: "Group", cell: (rule) => <strong>{rule.group}</strong> },
            { title: "Tenant", cell: (rule) => rule.tenant },
            ...accessColumns,
            { title: "Actions", untitled: true, cell: actions },
          ]}
        />
      </Section>
      {hasProvider && (
        <Section title="Passwords">
          <div className="card padded">
            <Switch
              label="Members may sign in with a password"
              hint="Turning this off signs out those who used one. API keys and the operator's key keep working."
              checked={stored.value.passwords}
              disabled={change.isPending}
              onChange={(event) => change.mutate({ passwords: event.target.checked })}
            />
          </div>
        </Section>
      )}
    </>
  );
}

export function SignOn() {
  const methods = useSignInMethods();
  const settings = useQuery({ queryKey: ["sign-on"], queryFn: () => versioned(api.GET("/v1/admin/sign-on")) });
  return (
    <Loaded query={methods}>
      {({ provider }) => (
        <>
          <Section title="Single sign-on" hint="Members and their agents sign in through your OpenID Connect provider.">
            {provider ? (
              <Provider />
            ) : (
              <Notice title="No provider is set">
                <p>
                  Register Quern with your provider, with the redirect address{" "}
                  <code>{location.origin}/login/callback</code>. Then start Quern with <code>QUERN_OIDC_ISSUER</code>,{" "}
                  <code>QUERN_OIDC_CLIENT_ID</code>, <code>QUERN_OIDC_CLIENT_SECRET</code> and{" "}
                  <code>QUERN_PUBLIC_URL</code>.
                </p>
              </Notice>
            )}
          </Section>
          <Loaded query={settings}>{(stored) => <Rules stored={stored} hasProvider={provider} />}</Loaded>
        </>
      )}
    </Loaded>
  );
}
