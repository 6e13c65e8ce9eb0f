import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, body, byName, refresh } from "../api/client";
import { engineName, type Source } from "../api/sources";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { useSession } from "../session/session";
import { ConnectionDialog, PrivacySwitch } from "./Connection";
import { Dependents } from "./Dependents";

export function SourceSettings({ source }: { source: Source }) {
  const { isAdmin } = useSession();
  const navigate = useNavigate();
  const [reconnecting, setReconnecting] = useState(false);
  const privacy = useMutation({
    mutationFn: (on: boolean) => api.PATCH("/v1/sources/{name}", { ...byName(source.name), body: { private: on } }),
    onSuccess: () => refresh("sources"),
  });
  async function remove() {
    await api.DELETE("/v1/sources/{name}", byName(source.name));
    await navigate("/sources");
    await refresh("sources");
  }
  return (
    <div className="stack">
      {isAdmin && source.engine !== "files" && (
        <div className="card padded row">
          <div className="grow">
            <strong>{engineName(source.engine)}</strong>
            <p className="clip muted">
              <code>{source.url}</code>
            </p>
          </div>
          <Button onClick={() => setReconnecting(true)}>Change</Button>
        </div>
      )}
      <div className="card padded stack tight">
        <PrivacySwitch
          checked={privacy.isPending ? privacy.variables : source.private}
          disabled={source.private && !isAdmin}
          onChange={privacy.mutate}
        />
        {!isAdmin && <p className="muted small">Once it is on, only an admin can turn it off.</p>}
      </div>
      <div className="card padded row">
        <div className="grow">
          <strong>Remove this source</strong>
          <p className="muted small">Earlier answers keep their tables.</p>
        </div>
        <Confirm
          verb="Remove"
          what={source.name}
          showLabel
          onConfirm={remove}
          dependents={
            <Dependents
              of={["source", source.name]}
              read={() => body(api.GET("/v1/sources/{name}/dependents", byName(source.name)))}
            />
          }
        >
          Its knowledge and uploaded files go with it. A database itself is not touched.
        </Confirm>
      </div>
      {reconnecting && <ConnectionDialog existing={source} onClose={() => setReconnecting(false)} />}
    </div>
  );
}
