import { useNavigate } from "react-router";
import { api, body } from "../api/client";
import { Confirm } from "../design/Confirm";
import { Dependents } from "../sources/Dependents";
import { changeKnowledge, type Kind, metricsPath } from "./definitions";

interface Named {
  source: string;
  kind: Kind;
  name: string;
}

export function DefinitionDependents({ source, kind, name, removing }: Named & { removing?: boolean }) {
  const read = () =>
    kind === "metric"
      ? api.GET("/v1/sources/{name}/metrics/{metric}/dependents", { params: { path: { name: source, metric: name } } })
      : api.GET("/v1/sources/{name}/dimensions/{dimension}/dependents", {
          params: { path: { name: source, dimension: name } },
        });
  return <Dependents of={[source, kind, name]} read={() => body(read())} source={source} kept={!removing} />;
}

export function RemoveDefinition(named: Named) {
  const { source, kind, name } = named;
  const navigate = useNavigate();
  async function remove() {
    await changeKnowledge(source, ({ metrics, dimensions }) =>
      kind === "metric"
        ? { metrics: metrics?.filter((each) => each.name !== name) }
        : { dimensions: dimensions?.filter((each) => each.name !== name) },
    );
    await navigate(metricsPath(source));
  }
  return (
    <Confirm verb="Remove" what={name} onConfirm={remove} dependents={<DefinitionDependents {...named} removing />}>
      Past answers keep their own copy of this {kind}.
    </Confirm>
  );
}
