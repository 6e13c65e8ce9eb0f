paths:
  /v1/sources:
    get:
      operationId: listSources
      tags: [Sources]
      summary: List sources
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
                  items: {type: array, items: {$ref: "#/components/schemas/Source"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
    post:
      operationId: createSource
      tags: [Sources]
      summary: Add a database
      description: Connects first. A database that cannot be reached is a 422 that names the cause, and is not saved.
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            example: {name: shop, url: "postgres://reader:secret@db.example.com/shop"}
            schema:
              type: object
              required: [name, url]
              properties:
                name: {type: string, minLength: 1, maxLength: 100}
                url: {type: string, minLength: 1, maxLength: 4096, example: "postgres://reader:secret@db.example.com/shop"}
                private: {type: boolean}
      responses:
        "201": {description: Added, content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
  /v1/connection-tests:
    post:
      operationId: testConnection
      tags: [Sources]
      summary: Try a database URL without saving it
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            example: {url: "postgres://reader:secret@db.example.com/shop"}
            schema:
              type: object
              required: [url]
              properties:
                url: {type: string, minLength: 1, maxLength: 4096}
                source: {type: string, description: "A source whose stored password the URL gets, if its user, host and port are the same"}
      responses:
        "200":
          description: It connects. A failure is a 422 that names the cause
          content:
            application/json:
              schema:
                type: object
                required: [engine, warnings]
                properties:
                  engine: {type: string}
                  warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
  /v1/sources/{name}:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getSource
      tags: [Sources]
      summary: Read a source
      x-role: viewer
      responses:
        "200": {description: The source, content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
    patch:
      operationId: updateSource
      tags: [Sources]
      summary: Change a source's URL or privacy switch
      description: This is for admins, except that an analyst may make a source of their own uploads private.
      x-role: analyst
      requestBody:
        required: true
        content:
          application/json:
            example: {private: true}
            schema:
              type: object
              properties:
                url: {type: string, minLength: 1, maxLength: 4096}
                keep_password: {type: boolean, description: "The URL gets the stored password, if its user, host and port are the same"}
                private: {type: boolean}
      responses:
        "200": {description: Changed, content: {application/json: {schema: {$ref: "#/components/schemas/Source"}}}}
    delete:
      operationId: deleteSource
      tags: [Sources]
      summary: Remove a source, with its knowledge and uploads
      description: This is for admins, except that an analyst may remove a source of their own uploads.
      x-role: analyst
      responses:
        "204": {description: Removed}
  /v1/sources/{name}/catalog:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: getCatalog
      tags: [Sources]
      summary: The tables and views that the caller may read
      x-role: viewer
      responses:
        "200": {description: The catalog, content: {application/json: {schema: {$ref: "#/components/schemas/Catalog"}}}}
  /v1/sources/{name}/refresh:
    parameters: [{$ref: "#/components/parameters/Name"}]
    post:
      operationId: refreshCatalog
      tags: [Sources]
      summary: Read the catalog again
      x-role: analyst
      responses:
        "200": {description: The fresh catalog, content: {application/json: {schema: {$ref: "#/components/schemas/Catalog"}}}}
components:
  schemas:
    Source:
      type: object
      required: [name, engine, url, private, warnings, suggestions, can_change, created_at]
      properties:
        name: {type: string}
        engine: {type: string, description: "`files` for a source of uploads"}
        url: {type: string, description: Without its password}
        private: {type: boolean, description: No stored value or result row reaches the model}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        suggestions: {type: array, items: {type: string}, description: Example questions from the source's knowledge}
        can_change: {type: boolean, description: "The caller may remove it, make it private and change its files"}
        created_at: {type: string, format: date-time}
    Catalog:
      type: object
      required: [tables]
      properties:
        tables: {type: array, items: {$ref: "#/components/schemas/CatalogTable"}}
    CatalogTable:
      type: object
      required: [schema, name, sql_name, kind, rows, columns]
      properties:
        schema: {type: string}
        name: {type: string}
        sql_name: {type: string, description: As a query would write it}
        kind: {type: string}
        comment: {type: string}
        rows: {type: integer, format: int64, description: "An estimate, or -1"}
        primary_key: {type: array, nullable: true, items: {type: string}}
        columns:
          type: array
          items:
            type: object
            required: [name, sql_name, type]
            properties:
              name: {type: string}
              sql_name: {type: string}
              type: {type: string}
              comment: {type: string}
              nullable: {type: boolean}
              samples: {type: array, nullable: true, items: {type: string}}
        foreign_keys:
          type: array
          nullable: true
          items:
            type: object
            required: [columns, table, references]
            properties:
              columns: {type: array, items: {type: string}}
              table: {type: string}
              references: {type: array, items: {type: string}}
