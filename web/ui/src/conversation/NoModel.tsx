import { Link } from "react-router";
import { DownloadProgress } from "../design/DownloadProgress";
import { Notice } from "../design/Notice";
import { useSession } from "../session/session";

/** Says that no model is ready, how far its download is, and who can connect one. */
export function NoModel() {
  const { model, operator } = useSession();
  if (model.available) return null;
  const connect = operator && (
    <Link to="/admin/models" className="button">
      Connect a model
    </Link>
  );
  return (
    <Notice title={model.download ? "The local model is being downloaded" : "No model is ready"} actions={connect}>
      {model.download && <DownloadProgress {...model.download} />}
      <details className="no-model muted small">
        <summary>
          Questions about metrics, saved analyses and your own code run without one. <u>Why?</u>
        </summary>
        <p>{model.reason}</p>
      </details>
    </Notice>
  );
}
