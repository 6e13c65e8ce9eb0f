paths:
  /v1/conversations/{id}/notebook:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: exportNotebook
      tags: [Conversations]
      summary: Export a conversation as a Jupyter notebook
      x-role: viewer
      responses:
        "200": {description: An .ipynb file, content: {application/x-ipynb+json: {schema: {type: object}}}}
