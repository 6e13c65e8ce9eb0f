paths:
  /v1/reports:
    get:
      operationId: listReports
      tags: [Reports]
      summary: List reports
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
                  items: {type: array, items: {$ref: "#/components/schemas/Report"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/reports/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getReport
      tags: [Reports]
      summary: Read a report's layout and filters
      x-role: viewer
      responses:
        "200": {$ref: "#/components/responses/Report"}
    put:
      operationId: putReport
      tags: [Reports]
      summary: Save a page of saved analyses
      description: Only its owner or an admin may replace one.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewReport"}}}
      responses:
        "200": {$ref: "#/components/responses/Report"}
    delete:
      operationId: deleteReport
      tags: [Reports]
      summary: Remove a report
      description: Its analyses stay.
      x-role: analyst
      responses:
        "204": {description: Removed}
  /v1/reports/{name}/result:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getReportResult
      tags: [Reports]
      summary: Run it on today's data and download it
      description: >-
        Every other query field sets the filter of that name. No model is called. A part that fails shows its cause in the
        file, and `Quern-Warnings` then lists `PART_FAILED` among the codes of the parts' warnings.
      x-role: viewer
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [html, pdf, xlsx, json], default: html}}
      responses:
        "200": {$ref: "#/components/responses/Export"}
  /v1/runs/{id}/export:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: exportRun
      tags: [Reports]
      summary: Download a run's answer as a document, or its chart as an image
      x-role: viewer
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [html, pdf, xlsx, png, svg], default: html}}
        - {name: block, in: query, description: "For an image, the index of a chart block. Without it, the run's own chart", schema: {type: integer, minimum: 0}}
      responses:
        "200": {$ref: "#/components/responses/Export"}
  /v1/renderer:
    get:
      operationId: getRenderer
      tags: [Reports]
      summary: Whether an export must first wait for the renderer's programs
      x-role: viewer
      responses:
        "200":
          description: On the replica that answers
          content:
            application/json:
              schema:
                type: object
                required: [state, message]
                properties:
                  state: {type: string, enum: [ready, absent, installing, failed]}
                  message: {type: string, description: "How far the install has come, or why it failed"}
components:
  responses:
    Report: {description: The report, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}}
    Export:
      description: The file
      content:
        text/html: {schema: {type: string}}
        application/pdf: {schema: {type: string, format: binary}}
        application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {schema: {type: string, format: binary}}
        image/png: {schema: {type: string, format: binary}}
        image/svg+xml: {schema: {type: string, format: binary}}
        application/json: {schema: {type: object}}
  schemas:
    NewReport:
      type: object
      example: {title: Weekly, items: [{analysis: revenue-trend, width: 6}, {analysis: revenue-by-category, width: 6}]}
      properties:
        title: {type: string, maxLength: 200}
        description: {type: string, maxLength: 2000}
        params: {type: object, additionalProperties: true, description: "The values that its filters start with, in place of the analyses' defaults"}
        items: {type: array, maxItems: 40, items: {$ref: "#/components/schemas/NewReportItem"}}
    NewReportItem:
      type: object
      required: [analysis]
      properties: &item
        analysis: {type: string, maxLength: 100}
        title: {type: string, maxLength: 200, description: In place of the analysis's own}
        params: {type: object, additionalProperties: true, description: "Values that are fixed, whatever the report's filters say"}
        width: {type: integer, enum: [4, 6, 8, 12], description: In twelfths of the page; 12 by default}
    ReportItem:
      type: object
      required: [analysis, width, heading, follows, removed]
      properties:
        <<: *item
        heading: {type: string, description: "Its title, or else its analysis's"}
        follows: {type: array, items: {type: string}, description: The report's parameters that it takes}
        removed: {type: boolean, description: Its analysis is gone}
    Report:
      type: object
      required: [name, title, description, items, parameters, can_change, updated_at]
      properties:
        name: {type: string}
        title: {type: string}
        description: {type: string}
        params: {type: object, additionalProperties: true}
        items: {type: array, items: {$ref: "#/components/schemas/ReportItem"}}
        parameters:
          type: array
          description: "Its filters: each parameter that an item has and does not fix"
          items:
            allOf:
              - {$ref: "#/components/schemas/Parameter"}
              - type: object
                required: [varies]
                properties:
                  varies: {type: boolean, description: "The parts have different defaults, and each keeps its own until the filter is set"}
        can_change: {type: boolean, description: The caller may replace or remove it}
        updated_at: {type: string, format: date-time}
