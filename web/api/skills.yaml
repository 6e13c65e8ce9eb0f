paths:
  /v1/skills:
    get:
      operationId: listSkills
      tags: [Skills]
      summary: List the built-in skills and the tenant's own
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
                  items: {type: array, items: {$ref: "#/components/schemas/Skill"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/skills/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getSkill
      tags: [Skills]
      summary: Read a skill
      x-role: viewer
      responses:
        "200": {description: The skill, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Skill"}}}}
    put:
      operationId: putSkill
      tags: [Skills]
      summary: Save a run that worked, or files of your own, as a skill
      description: Only its owner or an admin may replace one, and only an admin a built-in one. A skill grants no extra rights.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewSkill"}}}
      responses:
        "200": {description: Saved, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/Skill"}}}}
    delete:
      operationId: deleteSkill
      tags: [Skills]
      summary: Remove one of the tenant's skills
      x-role: analyst
      responses:
        "204": {description: Removed}
components:
  schemas:
    Skill:
      type: object
      required: [name, description, builtin, can_change, offered, files]
      properties:
        name: {type: string}
        description: {type: string}
        builtin: {type: boolean}
        can_change: {type: boolean, description: The caller may replace it}
        offered: {type: boolean, description: The model gets it on the caller's service plan}
        files: {type: object, additionalProperties: {type: string}, description: Text by path}
    NewSkill:
      type: object
      example: {description: How we report churn, files: {SKILL.md: "Count a customer as lost after 90 days without an order."}}
      description: Either `run`, or `files` with a SKILL.md.
      required: [description]
      properties:
        description: {type: string, minLength: 1, maxLength: 500, description: When the model should use it}
        run: {type: string}
        files: {type: object, maxProperties: 50, additionalProperties: {type: string, maxLength: 200000}}
