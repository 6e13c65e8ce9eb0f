paths:
  /v1/session:
    post:
      operationId: signIn
      tags: [Session]
      summary: Sign in
      description: "Takes a sign-in link's token, an API key, or a member's password, and sets the session cookie. Needs `X-Requested-With: quern`."
      security: []
      parameters: [{name: X-Requested-With, in: header, description: Shows that no other site's form sent this, example: quern, schema: {type: string, default: quern}}]
      requestBody:
        required: true
        content:
          application/json:
            example: {tenant: default, email: ana@example.com, password: her own password}
            schema:
              type: object
              properties:
                token: {type: string}
                key: {type: string}
                tenant: {type: string, default: default}
                email: {type: string, maxLength: 320}
                password: {type: string, maxLength: 1024}
      responses:
        "200": {description: Signed in, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
    get:
      operationId: getSession
      tags: [Session]
      summary: Who is calling, and what this server can do for them
      x-role: viewer
      responses:
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
    delete:
      operationId: signOut
      tags: [Session]
      summary: Sign out
      x-role: viewer
      responses:
        "204": {description: Signed out}
components:
  schemas:
    Session:
      type: object
      required: [tenant, name, role, scope, operator, member, has_password, can_connect, service_plan, model, sandbox]
      properties:
        tenant: {type: string}
        name: {type: string, description: The member's email or the key's name}
        role: {$ref: "#/components/schemas/Role"}
        scope: {$ref: "#/components/schemas/Scope"}
        operator: {type: boolean}
        can_connect: {type: boolean, description: There is a host on which the caller may add a database}
        member: {type: boolean, description: False for an API key}
        has_password: {type: boolean, description: The caller has a password that signs them in}
        service_plan: {$ref: "#/components/schemas/ServicePlan"}
        model: {$ref: "#/components/schemas/Availability"}
        sandbox: {$ref: "#/components/schemas/Availability"}
    Availability:
      type: object
      required: [available, name, reason]
      properties:
        available: {type: boolean}
        name: {type: string}
        reason: {type: string, description: Why it is not available and how to mend that}
        download:
          type: object
          description: Only while it is being downloaded.
          required: [bytes, total]
          properties:
            bytes: {type: integer, format: int64}
            total: {type: integer, format: int64}
