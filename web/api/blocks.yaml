components:
  schemas:
    ChartHint:
      type: object
      nullable: true
      description: What to draw. The rules decide what is left out.
      properties: &hint
        step: {type: string}
        mark: {type: string}
        x: {type: string}
        "y": {type: string}
        color: {type: string}
        title: {type: string}
        stack: {type: string}
        low: {type: string}
        high: {type: string}
        fit: {type: string}
        target: {type: string}
        y2: {type: string}
        facet: {type: string}
        format: {type: string}
        sort: {type: string}
    ChartEdit:
      type: object
      example: {mark: bar, sort: "-y"}
      description: A whole chart hint. Without `step`, the table stays the same.
      properties:
        <<: *hint
        title: {type: string, maxLength: 200}
        block: {type: integer, minimum: 0, description: "The index of a chart block. Without it, the run's own chart"}
    BlockKind: {type: string, enum: [tiles, text, chart, table]}
    PlanBlock:
      type: object
      description: An item of a plan's `show`. A chart has the keys of a hint; tiles and a table have `step` and `title`.
      required: [kind]
      properties:
        <<: *hint
        kind: {$ref: "#/components/schemas/BlockKind"}
        text: {type: string, description: "A template like the answer, in Markdown"}
        formats: {type: object, additionalProperties: {type: string}, description: The d3 formats of a table's columns}
        tiles:
          type: array
          items:
            type: object
            required: [value]
            properties:
              label: {type: string}
              value: {type: string, description: A column}
              before: {type: string, description: The column to compare it with}
              format: {type: string}
              better: {type: string, description: "`higher` or `lower`"}
    Block:
      type: object
      description: An item of the plan's `show`, with its data.
      required: [kind]
      properties:
        kind: {$ref: "#/components/schemas/BlockKind"}
        title: {type: string, description: Of tiles or a table}
        step_id: {type: string, description: "The step that tiles, a chart or a table show. It may be of an earlier run of the conversation"}
        tiles: {type: array, items: {$ref: "#/components/schemas/Tile"}}
        text: {type: string, description: "Markdown, except that the text of a figure is never markup"}
        figures: {type: array, items: {$ref: "#/components/schemas/Figure"}, description: With offsets in `text`}
        claims: {type: array, items: {$ref: "#/components/schemas/Claim"}}
        ungrounded: {type: array, items: {$ref: "#/components/schemas/Span"}}
        chart: {type: object, additionalProperties: true, description: A Vega-Lite spec with inline data}
        note: {type: string, description: "What the chart leaves out, or why there is none"}
        formats: {type: object, additionalProperties: {type: string}, description: The d3 number or time formats of a table's columns}
        excerpt:
          type: object
          description: The table's first 20 rows, written as an answer writes its figures.
          required: [columns, numeric, rows, row_count]
          properties:
            columns: {type: array, items: {type: string}}
            numeric: {type: array, items: {type: boolean}, description: Whether each column holds numbers}
            rows: {type: array, items: {type: array, items: {type: string}}}
            row_count: {type: integer, description: Of the whole table}
    Tile:
      type: object
      required: [label, text, figure]
      properties:
        label: {type: string}
        text: {type: string}
        figure: {$ref: "#/components/schemas/Figure"}
        before: {$ref: "#/components/schemas/Figure"}
        change:
          type: object
          required: [text, direction]
          properties:
            text: {type: string, description: "Such as +20.0%, or +1.5 pp between two percentages"}
            direction: {type: string, enum: [up, down, flat]}
        better: {type: string, enum: [higher, lower], description: "Which way is good news, if the plan says"}
    Claim:
      type: object
      description: The words of a branch that was taken, and why. It may enclose figures and other claims.
      required: [text, offset, condition, cells]
      properties:
        text: {type: string}
        offset: {type: integer, description: Where the text starts (in code points)}
        condition: {type: string, description: "As it was written; for `{{else}}`, `not (…)` of the others"}
        cells: {type: array, items: {$ref: "#/components/schemas/Figure"}, description: Those that were read on the way to this branch}
    Span:
      type: object
      required: [text, offset]
      properties:
        text: {type: string}
        offset: {type: integer, description: Where the text starts (in code points)}
