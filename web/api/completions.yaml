paths:
  /v1/sources/{name}/completions:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: listCompletions
      tags: [Metrics]
      summary: Suggest how to go on with a question
      description: >-
        From the source's metrics, dimensions, verified questions and the stored values that the caller's database role may read.
        A private source offers no stored value. No model is called, and no run is counted.
      x-role: analyst
      parameters:
        - {name: text, in: query, schema: {type: string, maxLength: 500}, description: What has been typed. A space at its end asks for the next phrase}
      responses:
        "200":
          description: Eight at most, the likeliest first
          content: {application/json: {schema: {$ref: "#/components/schemas/Completions"}}}
components:
  schemas:
    Completions:
      type: object
      required: [items, without_model]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Completion"}}
        without_model: {type: boolean, description: The words typed so far need no model. The data or a conversation may yet raise a doubt}
    Completion:
      type: object
      required: [text, label, kind]
      properties:
        text: {type: string, description: "The whole question, once this is accepted"}
        label: {type: string, description: What it adds}
        kind: {type: string, enum: [metric, dimension, value, period, verified]}
