paths:
  /v1/sources/{name}/dependents:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getSourceDependents
      tags: [Sources]
      summary: List what rests on a source
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Dependents"}
  /v1/sources/{name}/files/{id}/dependents:
    parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/ID"}]
    get:
      operationId: getUploadDependents
      tags: [Uploads]
      summary: List what rests on an upload
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Dependents"}
  /v1/skills/{name}/dependents:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getSkillDependents
      tags: [Skills]
      summary: List what rests on a skill
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Dependents"}
  /v1/analyses/{name}/dependents:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getAnalysisDependents
      tags: [Saved analyses]
      summary: List what rests on a saved analysis
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Dependents"}
components:
  responses:
    Dependents: {description: What would fail or change without it, content: {application/json: {schema: {$ref: "#/components/schemas/Dependents"}}}}
  schemas:
    Dependents:
      type: object
      required: [analyses, reports, schedules, verified, conversations, other_conversations]
      properties:
        analyses:
          type: array
          items: {type: object, required: [name, title], properties: {name: {type: string}, title: {type: string}}}
        reports:
          type: array
          items: {type: object, required: [name, title], properties: {name: {type: string}, title: {type: string}}}
        schedules:
          type: array
          items: {type: object, required: [name, owner], properties: {name: {type: string}, owner: {type: string}}}
        verified:
          type: array
          items: {type: object, required: [source, question], properties: {source: {type: string}, question: {type: string}}}
        conversations:
          type: array
          items: {type: object, required: [id, title], properties: {id: {type: string}, title: {type: string}}}
        metrics: {type: array, items: {type: string}, description: "The compiled metrics that read an upload, or whose formulas use a metric"}
        other_conversations: {type: integer, description: Those that the caller may not read}
