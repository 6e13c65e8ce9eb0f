paths:
  /v1/runs:
    get:
      operationId: listRuns
      tags: [Runs]
      summary: List the caller's own runs, newest first
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/PreviewKB"}]
      responses:
        "200": {$ref: "#/components/responses/Runs"}
    post:
      operationId: createRun
      tags: [Runs]
      summary: Ask a question, or run a plan of your own
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/Wait"}, {$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/PreviewKB"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}
      responses:
        "200": {$ref: "#/components/responses/EndedRun"}
        "202": {$ref: "#/components/responses/PendingRun"}
  /v1/runs/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getRun
      tags: [Runs]
      summary: Read a run
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Wait"}, {$ref: "#/components/parameters/PreviewKB"}]
      responses:
        "200": {description: The run so far, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
    delete:
      operationId: deleteRun
      tags: [Runs]
      summary: Delete a run with its tables
      description: It must be the caller's own, have ended, and be in no conversation. Usage and feedback stay as they were.
      x-role: viewer
      responses:
        "204": {description: Deleted}
  /v1/runs/{id}/events:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: streamRunEvents
      tags: [Runs]
      summary: Follow a run
      description: >-
        Server-sent events, each with an `id`. `step` carries a Step when it starts and when it ends, `turn` a Turn,
        `notice` a `text` that says what the run is waiting for, and `run` the Run when it starts and when it ends. The stream closes once the run has ended.
      x-role: viewer
      parameters:
        - {$ref: "#/components/parameters/PreviewKB"}
        - {name: Last-Event-ID, in: header, description: Resume after this event, schema: {type: integer, minimum: 0}}
      responses:
        "200": {description: The events, content: {text/event-stream: {schema: {type: string}}}}
  /v1/runs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: cancelRun
      tags: [Runs]
      summary: Stop a run
      description: Ends the model call, the query or the code at once. A run that has ended stays as it is.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/PreviewKB"}]
      responses:
        "200": {description: The run, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
  /v1/runs/{id}/continue:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: continueRun
      tags: [Runs]
      summary: Pick up a cancelled or failed run
      description: Replies with the new run that carries on. Your own plan runs again with no model, unless it needs mending and there is a model.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/Wait"}, {$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/PreviewKB"}]
      responses:
        "200": {$ref: "#/components/responses/EndedRun"}
        "202": {$ref: "#/components/responses/PendingRun"}
  /v1/runs/{id}/steps/{name}/edit:
    parameters: [{$ref: "#/components/parameters/ID"}, {name: name, in: path, required: true, description: A step's id, schema: {type: string}}]
    post:
      operationId: editStep
      tags: [Runs]
      summary: Run it again with new code in one step
      description: Replies with a new run in the same conversation, which has the same parameters and uses no model.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/Wait"}, {$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/PreviewKB"}]
      requestBody:
        required: true
        content:
          application/json:
            example: {code: SELECT 2 AS n}
            schema:
              type: object
              required: [code]
              properties:
                code: {type: string}
      responses:
        "200": {$ref: "#/components/responses/EndedRun"}
        "202": {$ref: "#/components/responses/PendingRun"}
  /v1/runs/{id}/steps/{name}/result:
    parameters: [{$ref: "#/components/parameters/ID"}, {$ref: "#/components/parameters/StepName"}]
    get:
      operationId: getStepResult
      tags: [Runs]
      summary: Download a step's whole table, or read a page of it
      x-role: viewer
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [json, csv, arrow, parquet, xlsx], default: json}}
        - {$ref: "#/components/parameters/Raw"}
        - {name: offset, in: query, description: Rows to skip (JSON only), schema: {type: integer, minimum: 0}}
        - {name: limit, in: query, description: Rows to return (JSON only), schema: {type: integer, minimum: 1}}
        - {name: sort, in: query, description: A column to sort the whole table by, schema: {type: string}}
        - {name: descending, in: query, schema: {type: boolean}}
        - {name: zone, in: query, description: "`source` writes instants in the source's time zone", schema: {type: string, enum: [utc, source], default: utc}}
      responses:
        "200": {$ref: "#/components/responses/Table"}
  /v1/runs/{id}/steps/{name}/chart:
    parameters: [{$ref: "#/components/parameters/ID"}, {$ref: "#/components/parameters/StepName"}]
    get:
      operationId: getStepChart
      tags: [Runs]
      summary: Chart a step's table
      description: Keys left out follow the run's own hint for that table, and `none` clears one. A hint that does not suit the table falls back to the rules.
      x-role: viewer
      parameters:
        - {name: mark, in: query, schema: {type: string}}
        - {name: x, in: query, schema: {type: string}}
        - {name: "y", in: query, schema: {type: string}}
        - {name: color, in: query, schema: {type: string}}
        - {name: title, in: query, schema: {type: string}}
        - {name: stack, in: query, schema: {type: string}}
        - {name: low, in: query, schema: {type: string}}
        - {name: high, in: query, schema: {type: string}}
        - {name: fit, in: query, schema: {type: string}}
        - {name: target, in: query, schema: {type: string}}
        - {name: y2, in: query, schema: {type: string}}
        - {name: facet, in: query, schema: {type: string}}
        - {name: format, in: query, schema: {type: string}}
        - {name: sort, in: query, schema: {type: string}}
        - {name: exact, in: query, description: Take nothing from the run's own hint, schema: {type: boolean}}
      responses:
        "200":
          description: A Vega-Lite spec, or null with the reason in `note`
          content:
            application/json:
              schema:
                type: object
                required: [chart, note]
                properties:
                  chart: {type: object, nullable: true, additionalProperties: true}
                  note: {type: string}
  /v1/runs/{id}/chart:
    parameters: [{$ref: "#/components/parameters/ID"}]
    put:
      operationId: editChart
      tags: [Runs]
      summary: Change a run's chart, or one of its chart blocks
      description: For the run's owner. The hint goes into the run's `plan`, and so into an analysis that is saved from it.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/PreviewKB"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ChartEdit"}}}
      responses:
        "200": {$ref: "#/components/responses/EndedRun"}
components:
  parameters:
    Wait: {name: wait, in: query, description: "Seconds to wait for the run to end; more than 600 counts as 600", schema: {type: number, minimum: 0}}
    PreviewKB: {name: preview_kb, in: query, description: "Each step's `result.rows` stops before this many kilobytes. Without it they are the first 100", schema: {type: integer, minimum: 1, maximum: 1048576}}
    StepName: {name: name, in: path, required: true, description: "A step's id, or its name for the latest step that has it", schema: {type: string}}
    Raw: {name: raw, in: query, description: "In CSV, leave text that a spreadsheet would run as a formula as it is", schema: {type: boolean}}
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: A repeat gets the first request's run. The same key with another request is a 422.
      schema: {type: string, maxLength: 255}
  responses:
    Runs:
      description: A page of runs
      content:
        application/json:
          schema:
            type: object
            required: [items, next_cursor]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Run"}}
              next_cursor: {$ref: "#/components/schemas/NextCursor"}
    EndedRun: {description: The run has ended, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
    PendingRun: {description: The run is queued or running, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
    Table:
      description: The table. The header `Quern-Truncated` is true where the row limit cut it
      content:
        application/json: {schema: {$ref: "#/components/schemas/Table"}}
        text/csv: {schema: {type: string}}
        application/vnd.apache.arrow.stream: {schema: {type: string, format: binary}}
        application/vnd.apache.parquet: {schema: {type: string, format: binary}}
        application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}
  schemas:
    RunRequest:
      type: object
      example: {source: demo, plan: {steps: [{name: one, kind: sql, code: SELECT 1 AS n}], answer: "It is {{one.n}}."}}
      description: Either `question` or `plan`.
      properties:
        question: {type: string, nullable: true, maxLength: 20000}
        plan: {type: object, nullable: true, additionalProperties: true, description: A Plan. It uses no model and gets no repair, x-go-type: json.RawMessage}
        params: {type: object, nullable: true, additionalProperties: true, description: "Bound as `:name` in a plan's SQL, and the dict `params` in its Python", x-go-type: json.RawMessage}
        source: {type: string, nullable: true, description: "A question defaults to its conversation's source, or to the tenant's only one"}
        conversation: {type: string, nullable: true}
        chart: {type: boolean, nullable: true, description: "True charts the last table even with no hint; false never charts"}
        effort: {type: string, enum: [normal, thorough], default: normal, description: Thorough samples several plans and votes on their results}
        use_model: {type: boolean, description: Ask the model even if the question could be answered without it}
        title: {type: string, maxLength: 200, description: Shown in place of a question for a plan}
        asked: {type: string, maxLength: 20000, description: "The question that a plan answers, under which it is saved or verified"}
        attachments: {type: array, maxItems: 100, items: {type: string}, description: Paths of the conversation's files that this message is about}
        replaces: {type: string, description: A failed or cancelled run of the conversation that this one rewords}
