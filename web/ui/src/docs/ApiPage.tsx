import { useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import { useState } from "react";
import { api, body } from "../api/client";
import { Code } from "../code/Code";
import { SearchBox } from "../design/Field";
import { Badge } from "../design/Notice";
import { Loaded } from "../design/States";
import { Brand } from "../shell/Brand";
import { Field, Fields, Prose, TypeName } from "./Fields";
import { curlOf, type Document, type Operation, operationsOf, type Payload } from "./openapi";
import "./docs.css";

/** The sections that a newcomer needs first, the foremost last. */
const leadingTags = ["Uploads", "Sources", "Files", "Conversations", "Saved analyses", "Runs"];

function Content({ title, payload }: { title: string; payload: Payload }) {
  const types = Object.entries(payload.content ?? {});
  const schema = types[0]?.[1].schema;
  return (
    <div className="stack tight">
      <p className="row wrap">
        <span className="eyebrow">{title}</span>
        <span className="muted small">
          {schema && <TypeName schema={schema} />} {types.length > 0 && `as ${types.map(([type]) => type).join(", ")}`}
        </span>
      </p>
      <Prose text={payload.description} />
      {schema && <Fields schema={schema} />}
    </div>
  );
}

function OperationCard({ operation }: { operation: Operation }) {
  const [open, setOpen] = useState(false);
  const { method, path, parameters, requestBody } = operation;
  return (
    <li className="step">
      <button type="button" className="step-line api-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Badge tone={method === "GET" ? "good" : method === "DELETE" ? "danger" : "warning"}>{method}</Badge>
        <code>{path}</code>
        <span className="grow clip muted">{operation.summary}</span>
        <ChevronRight className="chevron" aria-hidden />
      </button>
      {open && (
        <div className="api-detail stack">
          <p>
            {operation.summary}.{" "}
            <Badge>{operation["x-role"] ? `Least role: ${operation["x-role"]}` : "No key needed"}</Badge>
          </p>
          <Prose text={operation.description} />
          <Code code={curlOf(operation)} language="shell" />
          {parameters.length > 0 && <p className="eyebrow">Parameters</p>}
          {parameters.length > 0 && (
            <ul className="api-fields">
              {parameters.map(({ name, schema, description, ...rest }) => (
                <Field key={name} name={name} schema={{ ...schema, description }} note={`in the ${rest.in}`} />
              ))}
            </ul>
          )}
          {requestBody && <Content title="Body" payload={requestBody} />}
          {Object.entries(operation.responses).map(([code, reply]) => (
            <Content key={code} title={code === "default" ? "Otherwise" : `Reply ${code}`} payload={reply} />
          ))}
        </div>
      )}
    </li>
  );
}

function Reference({ document }: { document: Document }) {
  const [search, setSearch] = useState("");
  const matches = (text: string) => text.toLowerCase().includes(search.trim().toLowerCase());
  const operations = operationsOf(document).filter((o) => matches(`${o.method} ${o.path} ${o.summary}`));
  const groups = [...Map.groupBy(operations, (operation) => operation.tags?.[0] ?? "Other")].sort(
    ([a], [b]) => leadingTags.indexOf(b) - leadingTags.indexOf(a),
  );
  return (
    <>
      <div className="stack">
        <h1>The REST API</h1>
        <Prose text={document.info.description} />
        <SearchBox label="Search operations" value={search} onChange={setSearch} />
        <nav className="row wrap" aria-label="Sections">
          {[...groups.map(([tag]) => tag), "Schemas"].map((tag) => (
            <a key={tag} className="button quiet" href={`#${tag}`}>
              {tag}
            </a>
          ))}
        </nav>
      </div>
      {groups.map(([tag, members]) => (
        <section key={tag} id={tag} className="stack">
          <h2>{tag}</h2>
          <ul className="card steps">
            {members.map((operation) => (
              <OperationCard key={operation.operationId} operation={operation} />
            ))}
          </ul>
        </section>
      ))}
      {groups.length === 0 && <p className="muted">No operation matches that.</p>}
      <section id="Schemas" className="stack">
        <h2>Schemas</h2>
        {Object.entries(document.components.schemas).map(([name, schema]) => (
          <div key={name} id={`schema-${name}`} className="card padded stack tight">
            <h3>
              {name}{" "}
              <span className="muted small">
                <TypeName schema={schema} />
              </span>
            </h3>
            <Prose text={schema.description} />
            <Fields schema={schema} />
          </div>
        ))}
      </section>
    </>
  );
}

/** The OpenAPI document as a page. Like the document, it needs no sign-in. */
export function ApiPage() {
  const document = useQuery({
    queryKey: ["openapi"],
    queryFn: async () => (await body(api.GET("/openapi.json"))) as unknown as Document,
  });
  return (
    <main className="api page-body stack loose">
      <title>The REST API · Quern</title>
      <div className="row">
        <Brand />
        <span className="grow" />
        <a className="button" href="/openapi.json">
          openapi.json
        </a>
      </div>
      <Loaded query={document}>{(loaded) => <Reference document={loaded} />}</Loaded>
    </main>
  );
}
