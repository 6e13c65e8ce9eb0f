paths:
  /v1/members:
    get:
      operationId: listMembers
      tags: [Team]
      summary: List the tenant's members
      x-role: admin
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {$ref: "#/components/responses/Members"}
    post:
      operationId: createMember
      tags: [Team]
      summary: Add a member
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewMember"}}}
      responses:
        "201": {description: Added, content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}}
  /v1/members/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    patch:
      operationId: updateMember
      tags: [Team]
      summary: Change a member's role, database role or password
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MemberChange"}}}
      responses:
        "200": {description: Changed, content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}}
    delete:
      operationId: deleteMember
      tags: [Team]
      summary: Remove a member
      x-role: admin
      responses:
        "204": {description: Removed}
  /v1/session/password:
    put:
      operationId: changePassword
      tags: [Session]
      summary: Change one's own password
      x-role: viewer
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PasswordChange"}}}
      responses:
        "204": {description: Changed. Every other sign-in has ended}
  /v1/keys:
    get:
      operationId: listKeys
      tags: [Team]
      summary: List the tenant's API keys
      x-role: admin
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Key"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
    post:
      operationId: createKey
      tags: [Team]
      summary: Make an API key
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewKey"}}}
      responses:
        "201": {description: The key is shown this once, content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
  /v1/keys/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    patch:
      operationId: narrowKey
      tags: [Team]
      summary: Narrow a key to what was saved or shared
      description: It can no longer read the runs of the tenant's keys, its own earlier ones included. This cannot be undone.
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            example: {scope: saved}
            schema:
              type: object
              required: [scope]
              properties:
                scope: {type: string, enum: [saved]}
      responses:
        "200": {description: Narrowed, content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
    delete:
      operationId: revokeKey
      tags: [Team]
      summary: Revoke an API key
      x-role: admin
      responses:
        "204": {description: Revoked}
  /v1/usage:
    get:
      operationId: getUsage
      tags: [Team]
      summary: The tenant's usage and failures this month
      x-role: admin
      responses:
        "200": {description: The usage, content: {application/json: {schema: {$ref: "#/components/schemas/Usage"}}}}
  /v1/audit:
    get:
      operationId: listAudit
      tags: [Team]
      summary: The tenant's audit log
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
                  items: {type: array, items: {$ref: "#/components/schemas/AuditEntry"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
components:
  responses:
    Members:
      description: By email
      content:
        application/json:
          schema:
            type: object
            required: [items, next_cursor]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Member"}}
              next_cursor: {$ref: "#/components/schemas/NextCursor"}
  schemas:
    DatabaseRole: {type: string, maxLength: 63, description: "The PostgreSQL role that their queries and prompts are limited to, or empty"}
    Password: {type: string, minLength: 10, maxLength: 1024}
    Member:
      type: object
      required: [id, email, role, database_role, created_at]
      properties:
        id: {type: string}
        email: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        database_role: {$ref: "#/components/schemas/DatabaseRole"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}, description: "After a change, the sources that cannot be read with its database role"}
        created_at: {type: string, format: date-time}
        sign_on:
          type: string
          enum: [linked, groups, suspended]
          description: "Once they have used single sign-on: `linked` keeps the role that an admin gave, `groups` follows the rules, and `suspended` has lost its groups"
    NewMember:
      description: With single sign-on, the password may be left out.
      type: object
      example: {email: ana@example.com, password: a long first password, role: analyst}
      required: [email, role]
      properties:
        email: {type: string, maxLength: 320, pattern: "^[^@]+@[^@]+$", x-must-be: an address such as ana@example.com}
        password: {$ref: "#/components/schemas/Password"}
        role: {$ref: "#/components/schemas/Role"}
        database_role: {$ref: "#/components/schemas/DatabaseRole"}
    MemberChange:
      type: object
      example: {role: admin}
      properties:
        password: {$ref: "#/components/schemas/Password"}
        role: {$ref: "#/components/schemas/Role"}
        database_role: {$ref: "#/components/schemas/DatabaseRole"}
    PasswordChange:
      type: object
      example: {current: a long first password, password: her own password}
      required: [current, password]
      properties:
        current: {type: string, maxLength: 1024}
        password: {$ref: "#/components/schemas/Password"}
    Key:
      type: object
      required: [id, name, role, database_role, scope, prefix, created_at, revoked_at]
      properties:
        id: {type: string}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        database_role: {$ref: "#/components/schemas/DatabaseRole"}
        scope: {$ref: "#/components/schemas/Scope"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}, description: "After a change, the sources that cannot be read with its database role"}
        prefix: {type: string, description: Its first characters}
        key: {type: string, description: Only when it has just been made}
        created_at: {type: string, format: date-time}
        revoked_at: {type: string, format: date-time, nullable: true}
    NewKey:
      type: object
      example: {name: Power BI, role: viewer, scope: saved}
      required: [role]
      properties:
        name: {type: string, maxLength: 100}
        role: {$ref: "#/components/schemas/Role"}
        database_role: {$ref: "#/components/schemas/DatabaseRole"}
        scope: {$ref: "#/components/schemas/Scope"}
    Usage:
      type: object
      description: In this calendar month (UTC).
      required: [tenant, plan, runs, tokens, cost, tokens_per_month, failures, stored_bytes, stored_mb, queued_runs, max_queued_runs]
      properties:
        tenant: {type: string}
        plan: {type: string}
        runs: {type: integer, format: int64}
        tokens: {type: integer, format: int64}
        cost: {type: number, description: "In US dollars, at the prices that each call's model had then"}
        tokens_per_month: {type: integer, format: int64, nullable: true}
        stored_bytes: {type: integer, format: int64, description: "Its tables, files and uploads now"}
        stored_mb: {type: integer, format: int64, nullable: true, description: The limit on those}
        queued_runs: {type: integer, description: Runs that wait for their turn now}
        max_queued_runs: {type: integer, nullable: true, description: The limit on those}
        failures: {type: object, additionalProperties: {type: integer}, description: "Failed runs by error class. One whose repairs ran out against a limit counts under that limit"}
    AuditEntry:
      type: object
      required: [id, tenant, actor, action, target, detail, at]
      properties:
        id: {type: integer, format: int64}
        tenant: {type: string}
        actor: {type: string}
        action: {type: string, description: An operationId of this document}
        target: {type: string}
        detail: {type: string}
        at: {type: string, format: date-time}
