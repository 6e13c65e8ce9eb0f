openapi: 3.0.3
info:
  title: Quern
  version: "1"
  description: >-
    Ask questions of your databases and files. Send `Authorization: Bearer KEY` with every request under `/v1`.
    An admin makes a key under **Admin, API keys**; the operator's is printed at the first start, or set as `QUERN_ADMIN_KEY`.
    A request that is wrong gets an RFC 9457 problem; a run that fails is a 200 whose `status` says so.
    `x-role` is the least role that may call an operation: viewer, analyst, admin or operator.
security:
  - key: []
  - session: []
paths:
  /healthz:
    get:
      operationId: getHealth
      tags: [Server]
      summary: The process is alive
      security: []
      responses:
        "200": {description: Alive, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /readyz:
    get:
      operationId: getReadiness
      tags: [Server]
      summary: A plan can run now
      description: Checks the store, and never calls the model. Answers 503 while the store is away or the server is draining.
      security: []
      responses:
        "200": {description: Ready, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
  /openapi.json:
    get:
      operationId: getOpenAPI
      tags: [Server]
      summary: This document
      security: []
      responses:
        "200": {description: The OpenAPI document, content: {application/json: {schema: {type: object}}}}
components:
  securitySchemes:
    key: {type: http, scheme: bearer}
    session:
      type: apiKey
      in: cookie
      name: quern_session
      description: "The web UI's sign-in. A request that changes anything must also send `X-Requested-With: quern`."
  parameters:
    ID: {name: id, in: path, required: true, schema: {type: string}}
    Name: {name: name, in: path, required: true, schema: {type: string}}
    Cursor: {name: cursor, in: query, description: The `next_cursor` of the page before, schema: {type: string}}
    Limit: {name: limit, in: query, description: Items on a page, schema: {type: integer, minimum: 1, maximum: 500, default: 100}}
    IfMatch: {name: If-Match, in: header, description: "The ETag that you read. If it has changed since, the reply is 412 and nothing is saved", schema: {type: string}}
    IfNoneMatch: {name: If-None-Match, in: header, description: "`*` only creates: if the name is taken, the reply is 412", schema: {type: string}}
  headers:
    ETag: {description: "This version, for If-Match", schema: {type: string}}
  responses:
    Problem:
      description: The request was refused; `detail` names the cause
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Health:
      type: object
      required: [status]
      properties:
        status: {type: string}
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: {type: string}
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        field: {type: string, description: The field of the body that is wrong}
    NextCursor: {type: string, nullable: true, description: Null on the last page}
    Role: {type: string, enum: [viewer, analyst, admin]}
    Scope: {type: string, enum: ["", saved], description: "A key of scope `saved` sees only what was saved or shared, and the runs that it started"}
    Warning:
      type: object
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
        step_id: {type: string}
    ServicePlan:
      type: object
      example: {timeout_seconds: 60, memory_mb: 1024}
      description: A tenant's limits. Fields left out take their defaults.
      additionalProperties: false
      properties:
        name: {type: string}
        model: {type: string, nullable: true, maxLength: 100, description: "The connected model that answers. Null, empty or left out is the default one"}
        timeout_seconds: {type: number, minimum: 0.1, maximum: 300, default: 30, description: Wall clock of a code step}
        memory_mb: {type: integer, minimum: 16, maximum: 1048576, default: 512}
        cpu_cores: {type: number, minimum: 0.05, maximum: 256, default: 1}
        output_mb: {type: integer, minimum: 1, maximum: 512, default: 10, description: All that a code step prints and its table}
        repair_budget: {type: integer, minimum: 0, maximum: 24, default: 3}
        max_rows: {type: integer, minimum: 1, maximum: 100000000, default: 1000000}
        sandbox: {type: string, enum: [analysis, workspace], default: analysis}
        query_timeout_seconds: {type: number, nullable: true, minimum: 0.1, maximum: 3600, description: Null follows timeout_seconds}
        sandbox_minutes: {type: number, minimum: 0, maximum: 1440, default: 30, description: How long an idle conversation keeps its variables}
        workspace_hours: {type: number, minimum: 0, maximum: 87600, default: 168, description: How long an idle conversation keeps its working files}
        disk_mb: {type: integer, minimum: 1, maximum: 65536, default: 256, description: "A conversation's files. Their older versions go when the room is needed"}
        processes: {type: integer, minimum: 4, maximum: 4096, default: 128, description: Processes and threads in a sandbox}
        concurrent_runs: {type: integer, minimum: 1, maximum: 1024, default: 8, description: Further runs wait in the queue}
        requests_per_minute: {type: integer, nullable: true, minimum: 1, maximum: 1000000, description: Requests that start a run. Null is unlimited}
        tokens_per_month: {type: integer, format: int64, nullable: true, minimum: 0, description: Model tokens in a calendar month (UTC). Null is unlimited}
        result_days: {type: number, nullable: true, minimum: 0, maximum: 36500, description: How long result tables are kept. Null is for ever}
        upload_mb: {type: integer, minimum: 1, maximum: 65536, default: 200}
        unpacked_mb: {type: integer, minimum: 1, maximum: 1048576, default: 4096, description: An upload's size once it is decompressed}
        max_columns: {type: integer, minimum: 1, maximum: 16384, default: 4096, description: Columns of an uploaded table}
        stored_mb: {type: integer, format: int64, nullable: true, minimum: 1, maximum: 1073741824, description: "The tenant's tables, files and uploads together. Null is unlimited"}
        queued_runs: {type: integer, nullable: true, minimum: 1, maximum: 1000000, description: Runs that may wait for their turn. Null is unlimited}
        schedules: {type: integer, minimum: 0, maximum: 100000, default: 100, description: Schedules and alerts}
        schedule_minutes: {type: integer, minimum: 1, maximum: 44640, default: 1, description: The least time between two times of a schedule}
