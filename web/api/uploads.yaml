paths:
  /v1/sources/{name}/files:
    parameters: [{$ref: "#/components/parameters/Name"}]
    get:
      operationId: listUploads
      tags: [Uploads]
      summary: List a source's uploads, with their tables and warnings
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}]
      responses:
        "200":
          description: By file name
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Upload"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
    post:
      operationId: createUpload
      tags: [Uploads]
      summary: Turn a CSV, TSV, XLSX, XLS, Parquet or JSON lines file into tables
      description: >-
        Creates the source if need be, and replaces an upload with the same file name, whose corrections it keeps. An analyst may create only a source whose
        name starts with `upload-`. Only an admin or the source's creator
        may change its files. A file that cannot be read is a 422, one beyond a limit a 413, and one that gives a table which
        another file gave a 409; the source is then as it was.
      x-role: analyst
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: string, format: binary}
      responses:
        "201": {description: Read and stored, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
  /v1/sources/{name}/files/{id}:
    parameters: [{$ref: "#/components/parameters/Name"}, {$ref: "#/components/parameters/ID"}]
    get:
      operationId: getUpload
      tags: [Uploads]
      summary: Read one upload's tables and warnings
      x-role: viewer
      responses:
        "200": {description: The upload, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
    patch:
      operationId: correctUpload
      tags: [Uploads]
      summary: Read an upload again, with another header row or other types
      description: The corrections replace the earlier ones, so `{}` goes back to Quern's own reading.
      x-role: analyst
      requestBody:
        required: true
        content:
          application/json:
            example: {corrections: {sales: {header_row: 2, types: {zip: text}}}}
            schema:
              type: object
              required: [corrections]
              properties:
                corrections: {$ref: "#/components/schemas/UploadCorrections"}
      responses:
        "200": {description: Read again and stored, content: {application/json: {schema: {$ref: "#/components/schemas/Upload"}}}}
    delete:
      operationId: deleteUpload
      tags: [Uploads]
      summary: Remove an upload and its tables
      x-role: analyst
      responses:
        "204": {description: Removed}
components:
  schemas:
    Upload:
      type: object
      required: [id, filename, size, tables, warnings, corrections, created_at]
      properties:
        id: {type: string}
        filename: {type: string}
        size: {type: integer, format: int64}
        tables: {type: array, items: {$ref: "#/components/schemas/UploadTable"}}
        warnings: {type: array, items: {$ref: "#/components/schemas/UploadWarning"}}
        corrections: {$ref: "#/components/schemas/UploadCorrections"}
        created_at: {type: string, format: date-time}
    UploadTable:
      type: object
      required: [name, columns, row_count, header_row, preview]
      properties:
        name: {type: string}
        columns:
          type: array
          items: {type: object, required: [name, type], properties: {name: {type: string}, type: {type: string}}}
        sheet: {type: string, description: In a workbook}
        row_count: {type: integer, format: int64}
        header_row: {type: integer, description: "The line or sheet row with the column names, from 1; 0 where there is none"}
        preview: {type: array, description: "The first 20 rows, with long values cut. Empty for a viewer", items: {type: array, items: {nullable: true}}}
    UploadWarning:
      type: object
      required: [code, message, table]
      properties:
        code: {type: string}
        message: {type: string}
        table: {type: string}
        sheet: {type: string}
        column: {type: string}
        line: {type: integer}
    UploadCorrections:
      type: object
      description: By table name
      additionalProperties: {$ref: "#/components/schemas/UploadCorrection"}
    UploadCorrection:
      type: object
      additionalProperties: false
      properties:
        header_row: {type: integer, minimum: 0, description: "From 1; 0 says that there is no header"}
        types:
          type: object
          description: By column name. A value that the type cannot hold becomes null, with a warning
          additionalProperties: {type: string, enum: [text, integer, decimal, float, boolean, date, timestamp, timestamptz, time, interval]}
        date_order: {type: string, enum: [day_first, month_first], description: For the columns that could be either}
        decimal_mark: {type: string, pattern: "^[.,]$", x-must-be: a point or a comma, description: For the columns that could be either}
        keep_all_rows: {type: boolean, description: "Keep what looks like a row of units, a repeated header, a total or a footnote"}
        encoding: {type: string, maxLength: 40, example: windows-1250}
        separator: {type: string, maxLength: 1}
