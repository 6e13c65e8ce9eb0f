import { Fragment } from "react";
import type { Schema } from "./openapi";

/** A description, with its `quoted` parts as code. */
export function Prose({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <p className="muted">
      {[...text.matchAll(/`([^`]*)`|[^`]+/g)].map((part) =>
        part[1] ? <code key={part.index}>{part[1]}</code> : <Fragment key={part.index}>{part[0]}</Fragment>,
      )}
    </p>
  );
}

export function TypeName({ schema }: { schema: Schema }) {
  const name = (schema.$ref ?? schema.allOf?.[0]?.$ref)?.split("/").at(-1);
  if (name) return <a href={`#schema-${name}`}>{name}</a>;
  if (schema.items) {
    return (
      <>
        list of <TypeName schema={schema.items} />
      </>
    );
  }
  return (schema.enum?.join(" | ") ?? schema.format ?? schema.type ?? "any") + (schema.nullable ? " or null" : "");
}

export function Field({ name, schema, note }: { name: string; schema: Schema; note?: string }) {
  return (
    <li>
      <p className="row wrap">
        <code>
          <strong>{name}</strong>
        </code>
        <span className="muted small">
          <TypeName schema={schema} />
          {note && ` · ${note}`}
          {schema.default !== undefined && ` · default ${JSON.stringify(schema.default)}`}
        </span>
      </p>
      <Prose text={schema.description} />
      <Fields schema={schema.items ?? schema} />
    </li>
  );
}

export function Fields({ schema }: { schema: Schema }) {
  const fields = (schema.allOf ?? [schema]).flatMap(({ properties = {}, required }) =>
    Object.entries(properties).map(([name, field]) => (
      <Field key={name} name={name} schema={field} note={required?.includes(name) ? "required" : undefined} />
    )),
  );
  return fields.length > 0 && <ul className="api-fields">{fields}</ul>;
}
