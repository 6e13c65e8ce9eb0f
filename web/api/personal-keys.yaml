paths:
  /v1/session/keys:
    get:
      operationId: listPersonalKeys
      tags: [Team]
      summary: List your personal keys
      x-role: viewer
      parameters:
        - {name: everyone, in: query, schema: {type: boolean}, description: "For an admin, those of all the tenant's members"}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Oldest first, expired ones too
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/PersonalKey"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
    post:
      operationId: createPersonalKey
      tags: [Team]
      summary: Make a key that acts as you
      description: For a member who has signed in. The key has whatever role they have, and ends when they are removed.
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            example: {name: My laptop, expires_in_days: 90}
            schema:
              type: object
              properties:
                name: {type: string, maxLength: 100}
                expires_in_days: {type: integer, minimum: 1, maximum: 366, default: 90}
      responses:
        "201": {description: The key is shown this once, content: {application/json: {schema: {$ref: "#/components/schemas/PersonalKey"}}}}
  /v1/session/keys/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    delete:
      operationId: revokePersonalKey
      tags: [Team]
      summary: Revoke a personal key
      description: Your own, or for an admin any member's.
      x-role: viewer
      responses:
        "204": {description: Revoked}
components:
  schemas:
    PersonalKey:
      type: object
      required: [id, name, member, prefix, created_at, expires_at]
      properties:
        id: {type: string}
        name: {type: string}
        member: {type: string, description: The email of the member whom it acts as}
        prefix: {type: string, description: Its first characters}
        key: {type: string, description: Only when it has just been made}
        created_at: {type: string, format: date-time}
        expires_at: {type: string, format: date-time}
