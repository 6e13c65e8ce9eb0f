paths:
  /v1/conversations/{id}/files:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: listFiles
      tags: [Files]
      summary: List the files in a conversation's working directory
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200":
          description: By path
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/File"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
  /v1/conversations/{id}/files/{path}:
    parameters:
      - {$ref: "#/components/parameters/ID"}
      - {name: path, in: path, required: true, description: Relative to the working directory. It may hold slashes, schema: {type: string}}
    put:
      operationId: putFile
      tags: [Files]
      summary: Write a file
      x-role: analyst
      requestBody:
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "201":
          description: Written
          content:
            application/json:
              schema:
                allOf:
                  - {$ref: "#/components/schemas/File"}
                  - {type: object, required: [warnings], properties: {warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}}}
    get:
      operationId: getFile
      tags: [Files]
      summary: Download a file, or some of its lines
      x-role: viewer
      parameters:
        - {name: offset, in: query, description: Lines to skip, schema: {type: integer, minimum: 0}}
        - {name: limit, in: query, description: Lines to read, schema: {type: integer, minimum: 1}}
      responses:
        "200": {description: Always an attachment that a browser will not run, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
    delete:
      operationId: deleteFile
      tags: [Files]
      summary: Remove a file from the working directory
      x-role: analyst
      responses:
        "204": {description: Removed}
  /v1/files/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getFileVersion
      tags: [Files]
      summary: Download a file as a step left it, or as it was attached
      description: It stays until its conversation is deleted, or newer files need its share of `disk_mb`.
      x-role: viewer
      responses:
        "200": {description: Always an attachment that a browser will not run, content: {application/octet-stream: {schema: {type: string, format: binary}}}}
components:
  schemas:
    File:
      type: object
      required: [id, path, size, sha256]
      properties:
        id: {type: string, description: Of this version of the file}
        path: {type: string}
        size: {type: integer, format: int64}
        sha256: {type: string}
