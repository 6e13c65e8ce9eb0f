paths:
  /v1/files/{id}/preview:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: previewFile
      tags: [Files]
      summary: The first rows of a CSV file, or of each sheet of a workbook
      x-role: viewer
      responses:
        "200":
          description: Cells as text, 50 rows and 30 columns at most
          content:
            application/json:
              schema:
                type: object
                required: [sheets]
                properties:
                  sheets:
                    type: array
                    items:
                      type: object
                      required: [name, rows]
                      properties:
                        name: {type: string}
                        rows: {type: array, items: {type: array, items: {type: string}}}
