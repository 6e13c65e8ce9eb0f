paths:
  /v1/admin/models:
    get:
      operationId: listModels
      tags: [Operator]
      summary: List connected models
      x-role: operator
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
                  items: {type: array, items: {$ref: "#/components/schemas/Model"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/admin/models/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getModel
      tags: [Operator]
      summary: Read a connected model
      x-role: operator
      responses:
        "200": {description: The model, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
    put:
      operationId: putModel
      tags: [Operator]
      summary: Connect or change a model
      description: It is not called. It answers on the service plans that name it, from the next run.
      x-role: operator
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
      responses:
        "200": {description: The model, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}}
    delete:
      operationId: deleteModel
      tags: [Operator]
      summary: Remove a model that no service plan names
      x-role: operator
      responses:
        "204": {description: Removed}
  /v1/admin/model-tests:
    post:
      operationId: testModel
      tags: [Operator]
      summary: Send a model the request of a real question, and save nothing
      description: With no `api_key`, it takes the key of the saved model called `name`. A failure is a 422 that gives the cause.
      x-role: operator
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
      responses:
        "200": {description: It replied with a plan, content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}}
  /v1/admin/model-lists:
    post:
      operationId: listServerModels
      tags: [Operator]
      summary: Ask a server which models it offers
      description: With no `api_key`, it takes the key of the saved model called `name`.
      x-role: operator
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Model"}}}
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [name]
                      properties:
                        name: {type: string}
                        context_tokens: {type: integer, description: If the server tells it}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/admin/default-model:
    get:
      operationId: getDefaultModel
      tags: [Operator]
      summary: This replica's model for service plans that name none
      x-role: operator
      responses:
        "200": {description: "The environment's model, or else the local one", content: {application/json: {schema: {$ref: "#/components/schemas/Availability"}}}}
  /v1/admin/default-model/tests:
    post:
      operationId: testDefaultModel
      tags: [Operator]
      summary: Send the default model the request of a real question
      x-role: operator
      responses:
        "200": {description: It replied with a plan, content: {application/json: {schema: {$ref: "#/components/schemas/Turn"}}}}
components:
  schemas:
    Model:
      type: object
      example: {base_url: "https://llm.example.com/v1", model: large, api_key: its-key, context_tokens: 32768}
      description: A model behind an OpenAI-compatible server.
      additionalProperties: false
      required: [base_url]
      properties:
        name: {type: string, maxLength: 100}
        base_url: {type: string, maxLength: 2000}
        model: {type: string, maxLength: 300, description: Its name at the server. Only a list needs none}
        api_key: {type: string, maxLength: 8192, description: "Never shown again. Left out, the stored key stays if the host does. Empty removes it"}
        context_tokens: {type: integer, minimum: 4096, maximum: 100000000, description: "Left out, prompts take up to 100,000 characters"}
        reply_tokens: {type: integer, minimum: 256, maximum: 1000000, description: "The cap on a reply. Left out, it follows the context, and grows for a model that thinks"}
        timeout_seconds: {type: integer, minimum: 1, maximum: 86400, description: For one reply. 600 if left out}
        vision: {type: boolean, description: It takes images}
        small: {type: boolean, description: It is asked for code alone and Quern words the answer}
        input_price: {type: number, minimum: 0, maximum: 100000, description: US dollars for a million tokens of prompt}
        output_price: {type: number, minimum: 0, maximum: 100000, description: US dollars for a million tokens of reply}
        has_key: {type: boolean, description: Ignored in a request}
        plans: {type: array, items: {type: string}, description: The service plans that name it. Ignored in a request}
