/** The parts of OpenAPI 3.0 that Quern's own document uses. */
export interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  description?: string;
  nullable?: boolean;
  enum?: string[];
  default?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  allOf?: Schema[];
}

export interface Parameter {
  $ref?: string;
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  schema: Schema;
}

export interface Payload {
  $ref?: string;
  description?: string;
  content?: Record<string, { schema: Schema }>;
}

interface Described {
  operationId: string;
  tags?: string[];
  summary?: string;
  description?: string;
  "x-role"?: string;
  parameters?: Parameter[];
  requestBody?: Payload;
  responses: Record<string, Payload>;
}

const methods = ["get", "post", "put", "patch", "delete"] as const;

export interface Document {
  info: { description: string };
  paths: Record<string, { parameters?: Parameter[] } & Partial<Record<(typeof methods)[number], Described>>>;
  components: Record<string, Record<string, unknown>> & { schemas: Record<string, Schema> };
}

export interface Operation extends Described {
  method: string;
  path: string;
  parameters: Parameter[];
}

function resolve<T extends { $ref?: string }>(document: Document, node: T): T {
  const [, , section = "", name = ""] = node.$ref?.split("/") ?? [];
  return (document.components[section]?.[name] as T | undefined) ?? node;
}

function spelledOut(document: Document, payload: Payload): Payload {
  const types = Object.entries(payload.content ?? {});
  return {
    ...payload,
    content: Object.fromEntries(types.map(([type, { schema }]) => [type, { schema: resolve(document, schema) }])),
  };
}

/** Every operation, with its parameters, body and replies resolved. Other schemas stay references, which the page links. */
export function operationsOf(document: Document): Operation[] {
  return Object.entries(document.paths).flatMap(([path, item]) =>
    methods.flatMap((method) => {
      const operation = item[method];
      if (!operation) return [];
      const parameters = [...(item.parameters ?? []), ...(operation.parameters ?? [])];
      const responses = Object.entries(operation.responses).map(([code, reply]) => [code, resolve(document, reply)]);
      return {
        ...operation,
        method: method.toUpperCase(),
        path,
        parameters: parameters.map((parameter) => resolve(document, parameter)),
        requestBody: operation.requestBody && spelledOut(document, operation.requestBody),
        responses: Object.fromEntries(responses),
      };
    }),
  );
}

export function curlOf({ method, path, requestBody, "x-role": role }: Operation) {
  const type = Object.keys(requestBody?.content ?? {})[0];
  const payloads: Record<string, string> = {
    "application/json": "--json @body.json",
    "multipart/form-data": "-F file=@FILE",
  };
  return [
    `curl ${method === "GET" ? "" : `-X ${method} `}"${location.origin}${path}"`,
    role && '-H "Authorization: Bearer $QUERN_KEY"',
    type && (payloads[type] ?? `-H "Content-Type: ${type}" --data-binary @FILE`),
  ]
    .filter(Boolean)
    .join(" \\\n  ");
}
