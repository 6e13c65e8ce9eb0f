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
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content:
            application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}
            application/yaml: {schema: {$ref: "#/components/schemas/Knowledge"}}
    put:
      operationId: putKnowledge
      tags: [Knowledge]
      summary: Replace or import a source's knowledge
      description: An empty body, an unknown key, or a compiled metric or dimension that does not run on the source is a 422. `{}` erases all of it.
      x-role: admin
      parameters: [{$ref: "#/components/parameters/IfMatch"}]
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}
          application/yaml: {schema: {type: string}}
      responses:
        "200": {description: Saved, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Knowledge"}}}}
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
      requestBody:
        content:
          application/json:
            example: {question: "What was revenue last month?"}
            schema:
              type: object
              properties:
                question: {type: string, maxLength: 20000, description: By default the question that the run answers}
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
  /v1/feedback/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    patch:
      operationId: updateFeedback
      tags: [Knowledge]
      summary: Mark the feedback on a run as dealt with
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            example: {handled: true}
            schema:
              type: object
              required: [handled]
              properties:
                handled: {type: boolean}
      responses:
        "204": {description: Marked}
components:
  schemas:
    Rating:
      type: object
      example: {rating: down, comment: Refunds should be left out.}
      required: [rating]
      properties:
        rating: {type: string, enum: [up, down, none]}
        comment: {type: string, maxLength: 2000}
    Feedback:
      type: object
      required: [run, rating, comment, sender, handled, promoted, question, answer, source, plan, created_at]
      properties:
        run: {type: string}
        rating: {type: string, enum: [up, down]}
        comment: {type: string}
        sender: {type: string, description: A member's email or a key's name; empty if it is not known}
        handled: {type: boolean}
        promoted: {type: boolean}
        question: {type: string}
        answer: {type: string}
        source: {type: string}
        plan: {$ref: "#/components/schemas/Plan"}
        created_at: {type: string, format: date-time}
    Knowledge:
      type: object
      example: {description: An online shop., time_zone: Europe/Berlin, glossary: [{term: churn, meaning: No order for 90 days}]}
      properties:
        description: {type: string}
        time_zone: {type: string, description: "Such as Europe/Berlin. By default the zone that the database's sessions start in"}
        locale: {type: string, description: "Such as de-DE. By default en-US"}
        fiscal_year_start: {type: integer, description: "A month from 1 to 12. By default 1"}
        tables:
          type: array
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              description: {type: string}
              primary_key: {type: array, items: {type: string}, description: Where the database declares none}
              columns:
                type: array
                items: {type: object, required: [name], properties: {name: {type: string}, description: {type: string}}}
        glossary:
          type: array
          items: {type: object, required: [term, meaning], properties: {term: {type: string}, meaning: {type: string}}}
        metrics: {type: array, items: {$ref: "#/components/schemas/Metric"}}
        dimensions: {type: array, items: {$ref: "#/components/schemas/Dimension"}}
        joins:
          type: array
          items:
            type: object
            required: [left, right, "on"]
            properties:
              left: {type: string}
              right: {type: string}
              "on": {type: string}
              cardinality: {type: string, description: "From left to right: `many_to_one`, `one_to_many`, `one_to_one` or `many_to_many`"}
              preferred: {type: boolean, description: Decides between two equally short ways from a metric to a field}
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
              written_for:
                type: object
                additionalProperties: {type: string}
                description: Digests of the results that a model wrote the plan's words for. Send them back unchanged
        suggestions: {type: array, items: {type: string}, description: Example questions for the first screen}
