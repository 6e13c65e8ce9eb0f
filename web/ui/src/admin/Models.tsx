import { useQuery } from "@tanstack/react-query";
import { FlaskConical, Pencil, Plus } from "lucide-react";
import { Link } from "react-router";
import { api, body, byName, refresh } from "../api/client";
import { useVersionToEdit } from "../api/versions";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { DialogOf } from "../design/Dialog";
import { DownloadProgress } from "../design/DownloadProgress";
import { Badge, ErrorNotice, Notice } from "../design/Notice";
import { Opener } from "../design/Opener";
import { Records } from "../design/Records";
import { Loaded } from "../design/States";
import { useAction } from "../design/useAction";
import { pollWhileUnavailable } from "../session/session";
import { Section } from "../shell/Page";
import { formatCount } from "../values/format";
import { describeTest, type Model, useModels } from "./connectedModels";
import { ModelDialog } from "./ModelDialog";

function DefaultModel() {
  const state = useQuery({
    queryKey: ["default-model"],
    queryFn: () => body(api.GET("/v1/admin/default-model")),
    refetchInterval: ({ state }) => pollWhileUnavailable(state.data),
  });
  const test = useAction({
    meta: { inlineError: true },
    mutationFn: () => body(api.POST("/v1/admin/default-model/tests")),
  });
  return (
    <Section
      title="The default model"
      hint="For service plans that name none: the environment's, or else the local one."
    >
      <Loaded query={state}>
        {({ available, name, reason, download }) => (
          <div className="card padded stack tight">
            <div className="row wrap">
              <Badge tone={available ? "good" : "warning"}>
                {available ? "Set" : download ? "Downloading" : "Not ready"}
              </Badge>
              {download && <DownloadProgress {...download} />}
              {available && (
                <>
                  <strong className="grow">{name || "The first that its server lists"}</strong>
                  <Button icon={FlaskConical} busy={test.isPending} onClick={() => test.mutate()}>
                    Test the default
                  </Button>
                </>
              )}
            </div>
            {reason && <p className="muted small">{reason}</p>}
          </div>
        )}
      </Loaded>
      <ErrorNotice error={test.error} />
      {test.data && <Notice tone="good">{describeTest(test.data)}</Notice>}
    </Section>
  );
}

function EditModel({ name, onClose }: { name: string; onClose: () => void }) {
  const stored = useVersionToEdit(["model", name], () => api.GET("/v1/admin/models/{name}", byName(name)));
  return (
    <DialogOf query={stored} title={`Edit ${name}`} onClose={onClose}>
      {(model) => <ModelDialog stored={model} onClose={onClose} />}
    </DialogOf>
  );
}

function Actions({ name = "", plans = [] }: Model) {
  async function remove() {
    await api.DELETE("/v1/admin/models/{name}", byName(name));
    await refresh("models");
  }
  return (
    <>
      <Opener label={`Edit ${name}`} icon={Pencil} iconOnly>
        {(close) => <EditModel name={name} onClose={close} />}
      </Opener>
      <Confirm verb="Delete" what={name} onConfirm={remove}>
        {plans.length > 0
          ? `It can be deleted only once these service plans have another model: ${plans.join(", ")}.`
          : "Its settings and its key will be lost."}
      </Confirm>
    </>
  );
}

function Plans({ plans = [] }: Model) {
  if (plans.length === 0) return <Link to="/admin/plans">None yet</Link>;
  return (
    <span className="row wrap">
      {plans.map((plan) => (
        <Link key={plan} to={`/admin/plans?${new URLSearchParams({ plan })}`}>
          {plan}
        </Link>
      ))}
    </span>
  );
}

function Server({ model, base_url, small, vision }: Model) {
  return (
    <>
      <span className="row">
        {model} {small && <Badge>Small</Badge>} {vision && <Badge>Images</Badge>}
      </span>
      <span className="muted small">{base_url.split("/")[2]}</span>
    </>
  );
}

function prices({ input_price = 0, output_price = 0 }: Model) {
  const exact = new Intl.NumberFormat("en", { style: "currency", currency: "USD", maximumFractionDigits: 6 });
  return input_price + output_price > 0 ? `${exact.format(input_price)} in, ${exact.format(output_price)} out` : "–";
}

export function Models() {
  const connect = (
    <Opener label="Connect a model" icon={Plus} variant="primary">
      {(close) => <ModelDialog onClose={close} />}
    </Opener>
  );
  return (
    <>
      <Section
        title="Connected models"
        hint="A service plan names its model. A change applies to the next run."
        action={connect}
      >
        <Loaded query={useModels()}>
          {(models) => (
            <Records
              label="Connected models"
              items={models}
              keyOf={({ name = "" }) => name}
              empty="None yet. Connect a provider, or a server of your own such as Ollama or vLLM."
              columns={[
                { title: "Name", cell: ({ name }) => <strong>{name}</strong> },
                { title: "Model", cell: (model) => <Server {...model} /> },
                {
                  title: "Context",
                  numeric: true,
                  cell: (m) => (m.context_tokens ? formatCount(m.context_tokens) : "–"),
                },
                { title: "A million tokens", numeric: true, cell: prices },
                { title: "Service plans", cell: (model) => <Plans {...model} /> },
                { title: "Actions", untitled: true, cell: (model) => <Actions {...model} /> },
              ]}
            />
          )}
        </Loaded>
      </Section>
      <DefaultModel />
    </>
  );
}
