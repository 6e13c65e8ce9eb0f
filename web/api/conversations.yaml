paths:
  /v1/conversations:
    get:
      operationId: listConversations
      tags: [Conversations]
      summary: List the caller's conversations and the shared ones
      x-role: viewer
      parameters:
        - {name: q, in: query, description: Text in the title or in a question, schema: {type: string, maxLength: 200}}
        - {$ref: "#/components/parameters/Cursor"}
        - {$ref: "#/components/parameters/Limit"}
      responses:
        "200":
          description: Most recently used first
          content:
            application/json:
              schema:
                type: object
                required: [items, next_cursor]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Conversation"}}
                  next_cursor: {$ref: "#/components/schemas/NextCursor"}
    post:
      operationId: createConversation
      tags: [Conversations]
      summary: Start a conversation
      description: Its runs go one at a time, and share a sandbox, files and earlier tables.
      x-role: analyst
      requestBody:
        content:
          application/json:
            example: {title: March review}
            schema:
              type: object
              properties:
                title: {type: string, maxLength: 200}
      responses:
        "201": {description: Started, content: {application/json: {schema: {$ref: "#/components/schemas/Conversation"}}}}
  /v1/conversations/{id}:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: getConversation
      tags: [Conversations]
      summary: Read a conversation
      x-role: viewer
      responses:
        "200": {description: The conversation, content: {application/json: {schema: {$ref: "#/components/schemas/Conversation"}}}}
    patch:
      operationId: updateConversation
      tags: [Conversations]
      summary: Rename or share a conversation
      x-role: analyst
      requestBody:
        required: true
        content:
          application/json:
            example: {shared: true}
            schema:
              type: object
              properties:
                title: {type: string, maxLength: 200}
                shared: {type: boolean}
      responses:
        "200": {description: Changed, content: {application/json: {schema: {$ref: "#/components/schemas/Conversation"}}}}
    delete:
      operationId: deleteConversation
      tags: [Conversations]
      summary: Delete a conversation with its runs, tables and files
      x-role: analyst
      responses:
        "204": {description: Deleted}
  /v1/conversations/{id}/runs:
    parameters: [{$ref: "#/components/parameters/ID"}]
    get:
      operationId: listConversationRuns
      tags: [Conversations]
      summary: List a conversation's runs, oldest first, without those that were replaced
      x-role: viewer
      parameters: [{$ref: "#/components/parameters/Cursor"}, {$ref: "#/components/parameters/Limit"}, {$ref: "#/components/parameters/PreviewKB"}]
      responses:
        "200": {$ref: "#/components/responses/Runs"}
components:
  schemas:
    Conversation:
      type: object
      required: [id, title, source, source_removed, shared, mine, orphaned, sandbox_expires_at, files_expire_at, created_at, updated_at]
      properties:
        id: {type: string}
        title: {type: string, description: The first question until it is renamed}
        source: {type: string, description: The source of its latest run that named one}
        source_removed: {type: boolean, description: "No source has that name any more, so a follow-up must name its own"}
        orphaned: {type: boolean, description: "Its owner has been removed, so an admin may withdraw or delete it"}
        shared: {type: boolean, description: Everyone in the tenant may read it}
        mine: {type: boolean, description: Only its owner may run in it or change it}
        sandbox_expires_at: {type: string, format: date-time, nullable: true, description: When its variables go. Null with no live sandbox}
        files_expire_at: {type: string, format: date-time, nullable: true, description: When its working files go. Null with none}
        created_at: {type: string, format: date-time}
        updated_at: {type: string, format: date-time}
