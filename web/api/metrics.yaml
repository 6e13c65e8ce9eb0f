paths:
  /v1/sources/{name}/metrics:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: queryMetrics
      tags: [Metrics]
      summary: Query a source's compiled metrics
      description: >-
        No model is called. A viewer may use declared dimensions and periods only. It counts as a run: the header `Quern-Run` has
        its id, and `Quern-Warnings` the codes of its warnings. A query that cannot be compiled is a 422 that lists the choices.
      x-role: viewer
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [json, csv, arrow, parquet, xlsx], default: json}}
        - {$ref: "#/components/parameters/Raw"}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MetricQuery"}}}
      responses:
        "200": {$ref: "#/components/responses/Table"}
  /v1/sources/{name}/definition-previews:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: previewDefinition
      tags: [Metrics]
      summary: Check a metric or a dimension, and see what it gives, without saving it
      description: What is wrong with the definition comes as `problem`, with status 200. It reads 100 rows and takes ten seconds at most.
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            example: {metric: {name: big_orders, table: orders, sql: "count(*)", filter: total >= 100, time: ordered_at}}
            schema:
              type: object
              additionalProperties: false
              description: Give either `metric` or `dimension`. It takes the place of any of the same name
              properties:
                metric: {$ref: "#/components/schemas/Metric"}
                dimension: {$ref: "#/components/schemas/Dimension"}
                knowledge: {$ref: "#/components/schemas/Knowledge"}
                query: {$ref: "#/components/schemas/MetricQuery"}
                check_only: {type: boolean, description: "Read no rows. Such a request does not count towards `requests_per_minute`"}
      responses:
        "200":
          description: Without a `query`, the table has a metric's latest twelve months or a dimension's commonest values
          content:
            application/json:
              schema:
                type: object
                required: [problem, sql, table, dimensions]
                properties:
                  problem: {type: string, description: Empty if there is none}
                  sql: {type: string}
                  table: {$ref: "#/components/schemas/Table"}
                  dimensions: {type: array, items: {type: string}, description: Those that the metric can be grouped by}
  /v1/sources/{name}/definition-drafts:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: draftDefinitions
      tags: [Metrics]
      summary: Draft the metrics and dimensions that a source's knowledge lacks, without saving them
      description: >-
        No model is called, and no stored value is in the reply. Each draft has been tried on the source. To accept some, add them to
        the knowledge with all the `joins` and `tables`.
      x-role: admin
      responses:
        "200":
          description: The drafts, and the joins and keys that columns' names imply
          content:
            application/json:
              schema:
                type: object
                required: [metrics, dimensions, joins, tables]
                properties:
                  metrics: {type: array, items: {$ref: "#/components/schemas/Metric"}}
                  dimensions: {type: array, items: {$ref: "#/components/schemas/Dimension"}}
                  joins:
                    type: array
                    items: {type: object, required: [left, right, "on"], properties: {left: {type: string}, right: {type: string}, "on": {type: string}}}
                  tables:
                    type: array
                    items: {type: object, required: [name, primary_key], properties: {name: {type: string}, primary_key: {type: array, items: {type: string}}}}
  /v1/sources/{name}/metrics/{metric}/dependents:
    parameters: [{$ref: "#/components/parameters/Name"}, {name: metric, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getMetricDependents
      tags: [Metrics]
      summary: List what uses a metric
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Dependents"}
  /v1/sources/{name}/dimensions/{dimension}/dependents:
    parameters: [{$ref: "#/components/parameters/Name"}, {name: dimension, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getDimensionDependents
      tags: [Metrics]
      summary: List what uses a dimension
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Dependents"}
components:
  schemas:
    Metric:
      type: object
      description: One with `table` or `formula` is compiled to SQL. Any other is advice to the model
      required: [name]
      additionalProperties: false
      properties:
        name: {type: string}
        description: {type: string}
        table: {type: string}
        sql: {type: string, description: "An aggregate over the rows of `table`"}
        formula: {type: string, description: "Arithmetic on other metrics, such as `revenue / orders`"}
        filter: {type: string, description: A SQL condition on the rows}
        time: {type: string, description: The date or timestamp that puts a row in a period}
        window: {type: string, description: "`all`, a length such as `3 months`, or such as `year to date`"}
        offset: {type: string, description: "Such as `1 month`: the value of that much earlier"}
        balance: {type: string, description: "`last` or `first`: only the rows of that time in each period"}
        balance_by: {type: array, nullable: true, items: {type: string}, description: Columns whose values each have their own last or first time}
        format: {type: string, description: "A d3 format, such as `$,.2f`"}
        synonyms: {type: array, nullable: true, items: {type: string}}
        hidden: {type: boolean, description: "It serves formulas, and is not offered"}
        keep_nulls: {type: boolean, description: "In a group that has no rows for it, or for a part of its formula, that is null rather than zero"}
    Dimension:
      type: object
      required: [name, table, sql]
      additionalProperties: false
      properties:
        name: {type: string}
        description: {type: string}
        table: {type: string}
        sql: {type: string}
        via: {type: string, description: "The `table.column` that leads to `table`, where several do"}
        synonyms: {type: array, nullable: true, items: {type: string}}
    Definitions:
      type: object
      description: Those that a step's query used, as they stood when it ran
      required: [metrics, dimensions]
      properties:
        metrics: {type: array, items: {$ref: "#/components/schemas/Metric"}}
        dimensions: {type: array, items: {$ref: "#/components/schemas/Dimension"}}
    MetricQuery:
      type: object
      description: A field is a dimension's name or a `table.column`
      example: {metrics: [revenue], by: [country], during: "2025", order: [-revenue], limit: 5}
      required: [metrics]
      properties:
        metrics: {type: array, items: {type: string}}
        by:
          type: array
          nullable: true
          items: {type: string}
          description: "Fields, and `day`, `week`, `month`, `quarter`, `year`, `fiscal_quarter` or `fiscal_year`"
        where:
          type: array
          nullable: true
          items:
            type: object
            required: [field, op]
            properties:
              field: {type: string}
              op: {type: string, description: "`=`, `!=`, `<`, `<=`, `>`, `>=`, `in`, `not in`, `contains`, `is null` or `is not null`"}
              value: {nullable: true, description: "Text, a number or a boolean; for `in` and `not in`, a list"}
        from: {type: string, description: "A date, or one such as `today-30d` or `month_start-1m`"}
        until: {type: string, description: The first day that is left out}
        during: {type: string, description: "For both ends, such as `last_month`, `year_to_date` or `2024-Q1`"}
        compare: {type: string, description: "`previous_period`, `previous_week` or `previous_year`. Each metric is then followed by `NAME_before`"}
        order: {type: array, nullable: true, items: {type: string}, description: "Columns; `-revenue` puts the largest first"}
        limit: {type: integer}
        view: {type: string, description: "For a step of kind `explain`: `summary`, `waterfall` or `table`, in place of the causes"}
