paths:
  /v1/sign-on:
    get:
      operationId: getSignInMethods
      tags: [Session]
      summary: How members can sign in
      security: []
      responses:
        "200":
          description: A key always works
          content:
            application/json:
              schema:
                type: object
                required: [passwords, provider]
                properties:
                  passwords: {type: boolean}
                  provider: {type: boolean, description: Single sign-on is set up}
    post:
      operationId: beginSignOn
      tags: [Session]
      summary: Begin single sign-on
      description: "Sets a cookie that finishing needs. Needs `X-Requested-With: quern`. Answers 503 while the provider is down."
      security: []
      responses:
        "200":
          description: Where to send the browser
          content: {application/json: {schema: {type: object, required: [url], properties: {url: {type: string}}}}}
  /v1/sign-on/session:
    post:
      operationId: finishSignOn
      tags: [Session]
      summary: Finish single sign-on
      description: "Takes what the provider sent to `/login/callback`, once, and sets the session cookie. Needs `X-Requested-With: quern`."
      security: []
      requestBody:
        required: true
        content:
          application/json:
            example: {code: from the provider, state: from the provider}
            schema:
              type: object
              required: [code, state]
              properties:
                code: {type: string, maxLength: 8192}
                state: {type: string, maxLength: 256}
                tenant: {type: string, description: The tenant to enter if the person belongs to it}
      responses:
        "200": {description: Signed in, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
  /v1/session/tenants:
    get:
      operationId: listSessionTenants
      tags: [Session]
      summary: The tenants that this session can switch between
      x-role: viewer
      responses:
        "200":
          description: By name. Empty unless the session began with single sign-on
          content: {application/json: {schema: {type: object, required: [items], properties: {items: {type: array, items: {type: string}}}}}}
  /v1/session/tenant:
    put:
      operationId: switchTenant
      tags: [Session]
      summary: Move this session to another of its tenants
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            example: {tenant: north}
            schema: {type: object, required: [tenant], properties: {tenant: {type: string}}}
      responses:
        "200": {description: Moved, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
  /v1/admin/sign-on:
    get:
      operationId: getSignOnSettings
      tags: [Operator]
      summary: Read the rules for groups, and whether passwords work
      x-role: operator
      responses:
        "200": {$ref: "#/components/responses/SignOnSettings"}
    put:
      operationId: putSignOnSettings
      tags: [Operator]
      summary: Replace the rules for groups, and turn passwords on or off
      description: It applies at once to the members who follow groups.
      x-role: operator
      parameters: [{$ref: "#/components/parameters/IfMatch"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/SignOnSettings"}}}
      responses:
        "200": {$ref: "#/components/responses/SignOnSettings"}
  /v1/admin/sign-on/provider:
    get:
      operationId: getSignOnProvider
      tags: [Operator]
      summary: Describe the provider, and try it
      x-role: operator
      responses:
        "200":
          description: The provider; 404 if there is none
          content:
            application/json:
              schema:
                type: object
                required: [issuer, client_id, redirect_url, audience, problem]
                properties:
                  issuer: {type: string}
                  client_id: {type: string}
                  redirect_url: {type: string, description: To register with the provider}
                  audience: {type: string, description: Of agents' access tokens}
                  problem: {type: string, description: Why it cannot be used now; empty if it can}
  /.well-known/oauth-protected-resource/mcp:
    get:
      operationId: getProtectedResource
      tags: [Server]
      summary: Where an agent gets an access token for /mcp
      security: []
      responses:
        "200": {$ref: "#/components/responses/ProtectedResource"}
  /.well-known/oauth-protected-resource:
    get:
      operationId: getRootProtectedResource
      tags: [Server]
      summary: The same, for agents that look at the root
      security: []
      responses:
        "200": {$ref: "#/components/responses/ProtectedResource"}
components:
  responses:
    SignOnSettings:
      description: The settings
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/SignOnSettings"}}}
    ProtectedResource:
      description: Metadata as in RFC 9728; 404 without single sign-on
      content:
        application/json:
          schema:
            type: object
            required: [resource, resource_name, authorization_servers, scopes_supported, bearer_methods_supported]
            properties:
              resource: {type: string}
              resource_name: {type: string}
              authorization_servers: {type: array, items: {type: string}}
              scopes_supported: {type: array, items: {type: string}}
              bearer_methods_supported: {type: array, items: {type: string}}
  schemas:
    SignOnSettings:
      type: object
      example: {passwords: true, rules: [{group: analysts, tenant: default, role: analyst}]}
      required: [passwords, rules]
      properties:
        passwords: {type: boolean, description: Members may sign in with a password. Keys work either way}
        rules:
          type: array
          maxItems: 1000
          description: In each tenant a person gets the rule with the highest role that their groups meet, and of equals the first
          items: {$ref: "#/components/schemas/GroupRule"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}, description: "After a change, database roles that do not work and tenants left without an admin"}
    GroupRule:
      type: object
      required: [group, tenant, role]
      properties:
        group: {type: string, minLength: 1, maxLength: 1024, description: Exactly as the provider writes it}
        tenant: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        database_role: {$ref: "#/components/schemas/DatabaseRole"}
