paths:
  /v1/sources/{name}/knowledge/import:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: importKnowledge
      tags: [Knowledge]
      summary: Preview the knowledge in a dbt manifest or an Ossie model
      description: >-
        The body is the file, under any content type: a `manifest.json` of up to 256 MB, or Ossie YAML or JSON of up to 8 MB.
        Nothing is saved. To save, PUT the reply's `knowledge` with the reply's ETag as `If-Match`.
      x-role: admin
      parameters:
        - {name: merge, in: query, description: Lay the import over the stored knowledge, schema: {type: boolean, default: false}}
        - {name: check, in: query, description: Try it on the source and skip what does not run there, schema: {type: boolean, default: false}}
        - name: schemas
          in: query
          description: "Schemas to rename, such as `dev:analytics,dev_marts:marts`. `main:` leaves the schema out"
          schema: {type: string, maxLength: 2000}
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "200":
          description: What the file gives. The ETag is that of the stored knowledge
          headers: {ETag: {$ref: "#/components/headers/ETag"}}
          content: {application/json: {schema: {$ref: "#/components/schemas/ImportedKnowledge"}}}
components:
  schemas:
    ImportedKnowledge:
      type: object
      required: [format, knowledge, skipped, notes, added, replaced]
      properties:
        format: {type: string, enum: [dbt, ossie]}
        knowledge: {$ref: "#/components/schemas/Knowledge"}
        skipped: {type: array, items: {$ref: "#/components/schemas/ImportFinding"}}
        notes:
          type: array
          description: On what was imported, but differs from the original or needs a hand
          items: {$ref: "#/components/schemas/ImportFinding"}
        added: {type: array, description: "With `merge`: what is new", items: {$ref: "#/components/schemas/ImportEntry"}}
        replaced: {type: array, description: "With `merge`: what changes", items: {$ref: "#/components/schemas/ImportEntry"}}
    ImportEntry:
      type: object
      required: [kind, name]
      properties:
        kind: {type: string, enum: [file, table, key, join, dimension, metric, measure, saved_query]}
        name: {type: string}
    ImportFinding:
      allOf:
        - {$ref: "#/components/schemas/ImportEntry"}
        - {type: object, required: [reason], properties: {reason: {type: string}}}
