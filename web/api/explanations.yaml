paths:
  /v1/sources/{name}/explanations:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: explainChange
      tags: [Metrics]
      summary: Find where a metric's change lies
      description: >-
        Starts a run whose answer and blocks are a report with a waterfall. No model is called. The query needs one metric and a
        period. Its `by` lists the fields to search, by default all dimensions, and `compare` is `previous_period` by default.
        A viewer may use declared dimensions only, and no conversation.
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Wait"}, {$ref: "#/components/parameters/IdempotencyKey"}, {$ref: "#/components/parameters/PreviewKB"}]
      requestBody:
        required: true
        content:
          application/json:
            example: {query: {metrics: [revenue], during: 2025-03}}
            schema:
              type: object
              required: [query]
              properties:
                query: {$ref: "#/components/schemas/MetricQuery"}
                conversation: {type: string, nullable: true}
      responses:
        "200": {$ref: "#/components/responses/EndedRun"}
        "202": {$ref: "#/components/responses/PendingRun"}
