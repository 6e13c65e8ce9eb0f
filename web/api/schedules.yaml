paths:
  /v1/schedules:
    get:
      operationId: listSchedules
      tags: [Schedules]
      summary: List schedules and alerts
      x-role: analyst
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
                  items: {type: array, items: {$ref: "#/components/schemas/Schedule"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/schedules/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getSchedule
      tags: [Schedules]
      summary: Read a schedule
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Schedule"}
    put:
      operationId: putSchedule
      tags: [Schedules]
      summary: Save a schedule or an alert
      description: >-
        It runs as the caller from then on. Only its owner or an admin may replace one. A webhook's new `secret` is in this reply alone.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/IfMatch"}, {$ref: "#/components/parameters/IfNoneMatch"}]
      requestBody:
        required: true
        content:
          application/json:
            example: {report: weekly, cron: "30 8 * * 1", time_zone: Europe/Berlin, to: [{email: ana@example.com}]}
            schema: {$ref: "#/components/schemas/NewSchedule"}
      responses:
        "200": {$ref: "#/components/responses/Schedule"}
    patch:
      operationId: updateSchedule
      tags: [Schedules]
      summary: Pause or resume it
      description: It keeps its owner. Times that pass while it is paused are not sent.
      x-role: analyst
      requestBody:
        required: true
        content:
          application/json:
            example: {paused: true}
            schema: {type: object, required: [paused], properties: {paused: {type: boolean}}}
      responses:
        "200": {$ref: "#/components/responses/Schedule"}
    delete:
      operationId: deleteSchedule
      tags: [Schedules]
      summary: Remove a schedule and its history
      x-role: analyst
      responses:
        "204": {description: Removed}
  /v1/schedules/{name}/send:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: sendSchedule
      tags: [Schedules]
      summary: Send it now, or have an alert check now
      description: For its owner or an admin. It runs as its owner, and its next time stays as it is.
      x-role: analyst
      parameters: [{$ref: "#/components/parameters/Wait"}]
      requestBody:
        content:
          application/json:
            example: {test: true}
            schema:
              type: object
              properties:
                test: {type: boolean, description: "A test is marked as one and tried once. It goes out whatever an alert finds, and the alert does not remember it"}
      responses:
        "200": {description: The delivery has ended, content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
        "202": {description: The delivery is pending, content: {application/json: {schema: {$ref: "#/components/schemas/Delivery"}}}}
  /v1/schedules/{name}/deliveries:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: listDeliveries
      tags: [Schedules]
      summary: List its deliveries
      description: For its owner or an admin.
      x-role: analyst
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
                  items: {type: array, items: {$ref: "#/components/schemas/Delivery"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/timetable:
    get:
      operationId: getTimetable
      tags: [Schedules]
      summary: Say a cron expression in words, with its next times
      description: It refuses what saving a schedule would.
      x-role: analyst
      parameters:
        - {name: cron, in: query, schema: {type: string, maxLength: 200, default: "30 8 * * 1"}}
        - {name: time_zone, in: query, schema: {type: string, default: UTC}}
      responses:
        "200":
          description: Up to five times
          content:
            application/json:
              schema:
                type: object
                required: [words, next]
                properties:
                  words: {type: string}
                  next: {type: array, items: {type: string, format: date-time}}
  /v1/delivery-settings:
    get:
      operationId: getDeliverySettings
      tags: [Schedules]
      summary: Where the tenant's schedules may send, and how much
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/DeliverySettings"}
    patch:
      operationId: updateDeliverySettings
      tags: [Schedules]
      summary: Set the domains that mail may go to
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            example: {mail_domains: [example.com]}
            schema:
              type: object
              required: [mail_domains]
              properties:
                mail_domains: {type: array, maxItems: 200, items: {type: string, maxLength: 253}}
      responses:
        "200": {$ref: "#/components/responses/DeliverySettings"}
  /v1/reports/{name}/dependents:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getReportDependents
      tags: [Reports]
      summary: List the schedules that send a report
      x-role: analyst
      responses:
        "200": {$ref: "#/components/responses/Dependents"}
components:
  responses:
    Schedule:
      description: The schedule
      headers: {ETag: {$ref: "#/components/headers/ETag"}}
      content: {application/json: {schema: {$ref: "#/components/schemas/Schedule"}}}
    DeliverySettings:
      description: The settings
      content:
        application/json:
          schema:
            type: object
            required: [sends_mail, mail_domains, allowed_hosts, schedules, schedule_minutes]
            properties:
              sends_mail: {type: boolean, description: The operator has named a mail server}
              mail_domains: {type: array, items: {type: string}, description: "Mail may go to these, and to any member"}
              allowed_hosts: {type: array, items: {type: string}, description: Webhooks may go to these. The operator sets them}
              schedules: {type: integer, description: How many the service plan allows}
              schedule_minutes: {type: integer, description: The least time between two times of a schedule}
  schemas:
    Recipient:
      type: object
      description: >-
        One of `email`, `slack` and `webhook`. A URL is never shown again beyond its host: to keep a recipient, send it back with its `id`.
      additionalProperties: false
      properties:
        id: {type: string}
        email: {type: string, maxLength: 254, description: "A member, or someone at a domain that an admin has allowed"}
        slack: {type: string, maxLength: 2000, description: The URL of an incoming webhook}
        webhook: {type: string, maxLength: 2000, description: A URL that gets signed JSON}
        secret: {type: string, maxLength: 200, description: "Signs a webhook's requests, as Standard Webhooks says. By default one is made"}
    WatchedMetric:
      type: object
      description: Sends when the metric's last whole period is out of line with its trend and season
      required: [source, metric]
      additionalProperties: false
      properties:
        source: {type: string}
        metric: {type: string}
        period: {type: string, description: "`day`, which is the default, `week` or `month`"}
        where:
          type: array
          maxItems: 20
          description: As in a query of metrics
          items: {type: object, required: [field, op], properties: {field: {type: string}, op: {type: string}, value: {nullable: true}}}
    NewSchedule:
      type: object
      description: It has one of `report`, `analysis` and `unusual`.
      required: [cron, to]
      properties:
        report: {type: string}
        analysis: {type: string}
        unusual: {$ref: "#/components/schemas/WatchedMetric"}
        params: {type: object, additionalProperties: true, description: Values for the report's filters or the analysis's parameters}
        when: {type: string, maxLength: 2000, description: "A condition on the analysis's tables, such as `stock.units < 10`. It sends when that turns true"}
        cron: {type: string, maxLength: 200, description: "Minute, hour, day of the month, month and weekday"}
        time_zone: {type: string, description: "By default its source's, or else UTC"}
        to: {type: array, maxItems: 50, items: {$ref: "#/components/schemas/Recipient"}}
        paused: {type: boolean}
    Schedule:
      allOf:
        - {$ref: "#/components/schemas/NewSchedule"}
        - type: object
          required: [name, time_zone, paused, words, next_at, stopped, alerting, last_delivery, owner, mine, can_change, warnings, updated_at]
          properties:
            name: {type: string}
            time_zone: {type: string}
            paused: {type: boolean}
            words: {type: string, description: "Its times, such as `every Monday at 8:30`"}
            next_at: {type: string, format: date-time, nullable: true, description: Null while it is paused or stopped}
            stopped: {type: string, description: Why it cannot send until it is saved again; else empty}
            alerting: {type: boolean, description: An alert's last check found what it looks for}
            last_delivery: {nullable: true, allOf: [{$ref: "#/components/schemas/Delivery"}], description: Tests aside}
            owner: {type: string, description: The member or key that it runs as}
            mine: {type: boolean}
            can_change: {type: boolean}
            warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
            updated_at: {type: string, format: date-time}
    DeliveryStatus: {type: string, enum: [pending, sent, skipped, failed], description: An alert that has nothing new to say is `skipped`}
    Delivery:
      type: object
      required: [id, cause, due_at, status, detail, to, attempts, retry_at, finished_at]
      properties:
        id: {type: string, description: "A webhook gets it as `webhook-id`, on every try"}
        cause: {type: string, enum: [schedule, manual, test]}
        due_at: {type: string, format: date-time}
        status: {$ref: "#/components/schemas/DeliveryStatus"}
        detail: {type: string, description: "Why nothing was sent, or what an alert found"}
        to:
          type: array
          description: Empty until there is something to send
          items:
            type: object
            required: [id, channel, address, status, detail]
            properties:
              id: {type: string}
              channel: {type: string}
              address: {type: string}
              status: {$ref: "#/components/schemas/DeliveryStatus"}
              detail: {type: string}
        attempts: {type: integer}
        retry_at: {type: string, format: date-time, nullable: true}
        finished_at: {type: string, format: date-time, nullable: true}
