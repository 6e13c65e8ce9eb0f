paths:
  /v1/analyses:
    get:
      operationId: listAnalyses
      tags: [Saved analyses]
      summary: List saved analyses
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Analysis"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/analyses/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getAnalysis
      tags: [Saved analyses]
      summary: Read a saved analysis
      x-role: viewer
      responses:
        "200": {description: The analysis, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Analysis"}}}}
    put:
      operationId: putAnalysis
      tags: [Saved analyses]
      summary: Save a run's working steps, or a plan
      description: Only its owner or an admin may replace one. Files that the run's code read are saved with it.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewAnalysis"}}}
      responses:
        "200": {description: Saved, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Analysis"}}}}
    delete:
      operationId: deleteAnalysis
      tags: [Saved analyses]
      summary: Remove a saved analysis
      x-role: analyst
      responses:
        "204": {description: Removed}
  /v1/analyses/{name}/result:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getAnalysisResult
      tags: [Saved analyses]
      summary: Run it on today's data and download the last table
      description: >-
        Every other query field sets the parameter of that name. No model is called. A run that fails is a problem that names
        its error class: 502 if the source or the sandbox is unavailable, and else 422. The header `Quern-Run` has the run's id; its trace is kept and its tables are not.
        `Quern-Warnings` lists the codes of its warnings, if it has any. With `max_age_seconds`, the reply has an `ETag` for `If-None-Match`, and an `Age`.
      x-role: viewer
      parameters:
        - {name: format, in: query, description: "`vega-lite`, `png` and `svg` give the chart; `html` and `pdf` the whole answer", schema: {type: string, enum: [json, csv, arrow, parquet, xlsx, vega-lite, png, svg, html, pdf], default: json}}
        - {$ref: "#/components/parameters/Raw"}
      responses:
        "200":
          description: The table, the chart or the document. The header `Quern-Truncated` is true where the row limit cut a table
          content:
            application/json: {schema: {$ref: "#/components/schemas/Table"}}
            text/csv: {schema: {type: string}}
            text/html: {schema: {type: string}}
            application/vnd.apache.arrow.stream: &file {schema: {type: string, format: binary}}
            application/vnd.apache.parquet: *file
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: *file
            application/pdf: *file
            image/png: *file
            image/svg+xml: *file
        "304": {description: The result is still the one whose ETag was sent}
  /v1/analyses/{name}/runs:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: runAnalysis
      tags: [Saved analyses]
      summary: Run it, and get the whole run
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Wait"}, {$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/PreviewKB"}]
      requestBody:
        content:
          application/json:
            example: {params: {}}
            schema:
              type: object
              properties:
                params: {type: object, additionalProperties: true}
                conversation: {type: string, description: One of the caller's own to run it in}
                chart: {type: boolean, default: true}
                part: {type: boolean, description: "It fills a part of a report: its tables are kept for a day, and a run of the caller's within `max_age_seconds` is given again"}
                fresh: {type: boolean, description: "With `part`, run it whatever its `max_age_seconds`"}
      responses:
        "200": {$ref: "#/components/responses/EndedRun"}
        "202": {$ref: "#/components/responses/PendingRun"}
  /v1/analyses/{name}/reword:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: rewordAnalysis
      tags: [Saved analyses]
      summary: Have the model reword it with conditions
      description: >-
        For its owner or an admin. Its steps run unchanged, and the model writes words that follow the data. The analysis stays
        as it is: to keep the new words, PUT it with this `run`, its `parameters` and its `max_age_seconds`.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/Wait"}, {$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/PreviewKB"}]
      requestBody:
        content:
          application/json:
            example: {params: {}}
            schema:
              type: object
              properties:
                params: {type: object, additionalProperties: true}
                conversation: {type: string, description: One of the caller's own to run it in}
      responses:
        "200": {$ref: "#/components/responses/EndedRun"}
        "202": {$ref: "#/components/responses/PendingRun"}
components:
  schemas:
    Parameter:
      type: object
      description: "Bound as `:name` in SQL, and `params['name']` in Python. A date may be relative, such as `today-30d` or `month_start-1m`."
      required: [name, type]
      properties:
        name: {type: string, pattern: "^[A-Za-z_][A-Za-z0-9_]*$", maxLength: 63, x-must-be: "letters, digits and _, with no digit first"}
        type: {type: string, enum: [text, integer, number, boolean, date, timestamp]}
        default: {nullable: true, description: "Without one a rerun must give a value. Null is a default too: the parameter is then NULL unless it is given"}
    Analysis:
      type: object
      required: [name, title, question, source, plan, parameters, files, max_age_seconds, ready, can_change, updated_at]
      properties:
        name: {type: string}
        title: {type: string}
        question: {type: string}
        source: {type: string}
        plan: {$ref: "#/components/schemas/Plan"}
        parameters: {type: array, items: {$ref: "#/components/schemas/Parameter"}}
        files: {type: array, items: {$ref: "#/components/schemas/File"}, description: Those that its code reads}
        can_change: {type: boolean, description: The caller may replace or remove it}
        max_age_seconds: {type: integer, minimum: 0, maximum: 2592000, description: "A result this fresh, for the same parameters and database role, is served again. With 0, every request runs it"}
        ready: {type: boolean, description: A ready plan that ships with the demo; no model wrote it at run time}
        updated_at: {type: string, format: date-time}
    NewAnalysis:
      type: object
      example: {title: Orders, source: demo, plan: {steps: [{name: counted, kind: sql, code: "SELECT count(*) AS n FROM orders"}], answer: "There are {{counted.n}} orders."}}
      description: Either `run`, or `plan` with its `source`. With both, the plan replaces the run's.
      properties:
        run: {type: string}
        plan: {type: object, additionalProperties: true}
        source: {type: string}
        title: {type: string, maxLength: 200}
        question: {type: string, maxLength: 20000}
        max_age_seconds: {type: integer, minimum: 0, maximum: 2592000, description: "A result this fresh, for the same parameters and database role, is served again. With 0, every request runs it"}
        parameters:
          type: array
          maxItems: 100
          items: {$ref: "#/components/schemas/Parameter"}
          description: By default those that the run was given, with their values as defaults
