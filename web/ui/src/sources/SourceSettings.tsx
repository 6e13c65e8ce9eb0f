import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, byName, refresh } from "../api/client";
import { engineName, type Source } from "../api/sources";
import { Button } from "../design/Button";
import { Confirm } from "../design/Confirm";
import { ConnectionDialog, PrivacySwitch } from "./Connection";

export function SourceSettings({ source }: { source: Source }) {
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
      {source.engine !== "files" && (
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
      <div className="card padded">
        <PrivacySwitch checked={privacy.isPending ? privacy.variables : source.private} onChange={privacy.mutate} />
      </div>
      <div className="card padded row">
        <div className="grow">
          <strong>Remove this source</strong>
          <p className="muted small">Earlier answers keep their tables.</p>
        </div>
        <Confirm verb="Remove" what={source.name} showLabel onConfirm={remove}>
          Its knowledge and uploaded files go with it, and analyses that query it stop working. A database itself is not
          touched.
        </Confirm>
      </div>
      {reconnecting && <ConnectionDialog existing={source.name} onClose={() => setReconnecting(false)} />}
    </div>
  );
}
