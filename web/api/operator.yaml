paths:
  /v1/admin/plans:
    get:
      operationId: listServicePlans
      tags: [Operator]
      summary: List service plans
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
                  items: {type: array, items: {$ref: "#/components/schemas/ServicePlan"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/admin/plans/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getServicePlan
      tags: [Operator]
      summary: Read a service plan
      x-role: operator
      responses:
        "200": {description: The plan, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/ServicePlan"}}}}
    put:
      operationId: putServicePlan
      tags: [Operator]
      summary: Create or replace a service plan
      description: It applies to the next run.
      x-role: operator
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ServicePlan"}}}
      responses:
        "200": {description: The plan, headers: {ETag: {$ref: "#/components/headers/ETag"}}, content: {application/json: {schema: {$ref: "#/components/schemas/ServicePlan"}}}}
    delete:
      operationId: deleteServicePlan
      tags: [Operator]
      summary: Remove a service plan that no tenant is on
      x-role: operator
      responses:
        "204": {description: Removed}
  /v1/admin/plans/{name}/pressure:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getPressure
      tags: [Operator]
      summary: How often each limit was hit, and how near work came to it
      x-role: operator
      parameters: [{name: days, in: query, schema: {type: integer, minimum: 1, maximum: 366, default: 30}}]
      responses:
        "200":
          description: By limit; one with nothing to report is left out
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Pressure"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/admin/tenants:
    get:
      operationId: listTenants
      tags: [Operator]
      summary: List tenants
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
                  items: {type: array, items: {$ref: "#/components/schemas/Tenant"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/admin/tenants/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getTenant
      tags: [Operator]
      summary: Read a tenant
      x-role: operator
      responses:
        "200": {description: The tenant, content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}}
    put:
      operationId: putTenant
      tags: [Operator]
      summary: Create or change a tenant
      x-role: operator
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/TenantChange"}}}
      responses:
        "200": {description: The tenant, content: {application/json: {schema: {$ref: "#/components/schemas/Tenant"}}}}
  /v1/admin/tenants/{name}/keys:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: createTenantKey
      tags: [Operator]
      summary: Make an API key for a tenant
      x-role: operator
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewKey"}}}
      responses:
        "201": {description: The key is shown this once, content: {application/json: {schema: {$ref: "#/components/schemas/Key"}}}}
  /v1/admin/tenants/{name}/members:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: listTenantMembers
      tags: [Operator]
      summary: List a tenant's members
      x-role: operator
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200": {$ref: "#/components/responses/Members"}
    post:
      operationId: createTenantMember
      tags: [Operator]
      summary: Add a member to a tenant
      x-role: operator
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/NewMember"}}}
      responses:
        "201": {description: Added, content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}}
  /v1/admin/tenants/{name}/members/{id}:
    parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/ID"}]
    patch:
      operationId: updateTenantMember
      tags: [Operator]
      summary: Change a tenant's member, as to give a team its admin back
      x-role: operator
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/MemberChange"}}}
      responses:
        "200": {description: Changed, content: {application/json: {schema: {$ref: "#/components/schemas/Member"}}}}
  /v1/admin/usage:
    get:
      operationId: listAllUsage
      tags: [Operator]
      summary: Usage and failures by tenant
      x-role: operator
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200":
          description: By tenant
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Usage"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/admin/audit:
    get:
      operationId: listAllAudit
      tags: [Operator]
      summary: Every tenant's audit log
      x-role: operator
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
  /metrics:
    get:
      operationId: getMetrics
      tags: [Operator]
      summary: This replica's Prometheus metrics
      x-role: operator
      responses:
        "200": {description: The text format, content: {text/plain: {schema: {type: string}}}}
components:
  schemas:
    AllowedHosts:
      type: array
      maxItems: 1000
      items: {type: string, maxLength: 300}
      description: "Where the tenant's admins may add sources: `db.example.com`, `*.example.com` or `*`, each with an optional `:port`, or a CIDR range. None by default."
    Tenant:
      type: object
      required: [name, plan, allowed_hosts, created_at]
      properties:
        name: {type: string}
        plan: {type: string}
        allowed_hosts: {$ref: "#/components/schemas/AllowedHosts"}
        created_at: {type: string, format: date-time}
    TenantChange:
      type: object
      example: {plan: default, allowed_hosts: [db.example.com]}
      description: A field left out stays as it was.
      properties:
        plan: {type: string}
        allowed_hosts: {$ref: "#/components/schemas/AllowedHosts"}
    Pressure:
      type: object
      description: "`median`, `p95` and `max` are in the limit's own unit."
      required: [limit, hits, samples, median, p95, max]
      properties:
        limit: {type: string, description: A field of ServicePlan}
        hits: {type: integer, format: int64}
        samples: {type: integer, format: int64}
        median: {type: number, nullable: true}
        p95: {type: number, nullable: true}
        max: {type: number, nullable: true}
