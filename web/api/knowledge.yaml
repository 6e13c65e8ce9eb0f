paths:
  /v1/sources/{name}/knowledge:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getKnowledge
      tags: [Knowledge]
      summary: Read or export a source's knowledge
      x-role: viewer
      parameters: [{name: format, in: query, schema: {type: string, enum: [json, yaml], default: json}}]
      responses:
        "200":
          description: The knowledge
          content:
            application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}
            application/yaml: {schema: {$ref: "#/components/schemas/Knowledge"}}
    put:
      operationId: putKnowledge
      tags: [Knowledge]
      summary: Replace or import a source's knowledge
      x-role: admin
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}
          application/yaml: {schema: {type: string}}
      responses:
        "200": {description: Saved, content: {application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}}}
  /v1/runs/{id}/feedback:
    parameters: [{$ref: "#/components/parameters/ID"}]
    put:
      operationId: rateRun
      tags: [Knowledge]
      summary: Give an answer a thumbs up or down
      description: This shows the question, its answer and its code to the tenant's admins.
      x-role: analyst
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Rating"}}}
      responses:
        "204": {description: Noted}
  /v1/runs/{id}/promote:
    parameters: [{$ref: "#/components/parameters/ID"}]
    post:
      operationId: promoteRun
      tags: [Knowledge]
      summary: Make a run's question and code a verified pair of its source
      x-role: admin
      responses:
        "200": {description: The source's knowledge, content: {application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}}}
  /v1/feedback:
    get:
      operationId: listFeedback
      tags: [Knowledge]
      summary: List rated answers
      x-role: admin
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200":
          description: Newest first
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Feedback"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
components:
  schemas:
    Rating:
      type: object
      required: [rating]
      properties:
        rating: {type: string, enum: [up, down, none]}
        comment: {type: string, maxLength: 2000}
    Feedback:
      type: object
      required: [run, rating, comment, question, answer, source, plan, created_at]
      properties:
        run: {type: string}
        rating: {type: string, enum: [up, down]}
        comment: {type: string}
        question: {type: string}
        answer: {type: string}
        source: {type: string}
        plan: {$ref: "#/components/schemas/Plan"}
        created_at: {type: string, format: date-time}
    Knowledge:
      type: object
      properties:
        description: {type: string}
        tables:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              description: {type: string}
              columns:
                type: array
                items: {type: object, required: [name], properties: {name: {type: string}, description: {type: string}}}
        glossary:
          type: array
          items: {type: object, required: [term, meaning], properties: {term: {type: string}, meaning: {type: string}}}
        metrics:
          type: array
          items: {type: object, required: [name], properties: {name: {type: string}, description: {type: string}, sql: {type: string}}}
        joins:
          type: array
          items: {type: object, required: [left, right, "on"], properties: {left: {type: string}, right: {type: string}, "on": {type: string}}}
        verified:
          type: array
          description: Each has either `sql` or `plan`
          items:
            type: object
            required: [question]
            properties:
              question: {type: string}
              sql: {type: string}
              plan: {$ref: "#/components/schemas/Plan"}
        suggestions: {type: array, items: {type: string}, description: Example questions for the first screen}
