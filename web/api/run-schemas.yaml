components:
  schemas:
    Run:
      type: object
      required: [id, status, question, title, source, conversation, effort, attachments, continues, replaces, asked, edited_step, notice, promoted,
        answer, clarify, figures, claims, ungrounded, blocks, answer_step_id, steps,
        turns, chart, warnings, error, verified, alternatives, plan, feedback, created_at, started_at, finished_at]
      properties:
        id: {type: string}
        status: {type: string, enum: [queued, running, succeeded, failed, cancelled, needs_input]}
        question: {type: string, description: Empty for a caller's plan}
        title: {type: string}
        source: {type: string}
        conversation: {type: string, nullable: true}
        effort: {type: string}
        attachments: {type: array, items: {$ref: "#/components/schemas/File"}}
        continues: {type: string, nullable: true, description: The run that this one carries on from}
        replaces: {type: string, nullable: true, description: The run that this one rewords}
        asked: {type: string, description: "The question that its plan answers: a saved analysis's, or that of the run which was edited"}
        edited_step: {type: string, description: "In the run that an edit started, the name of the edited step"}
        notice: {type: string, description: "What a running run is waiting for, if that may take long, or what the model is writing"}
        promoted: {type: boolean, description: It became a verified pair}
        locale: {type: string, description: How its answer writes numbers and dates}
        time_zone: {type: string, description: The zone in which its answer shows instants}
        answer: {type: string}
        clarify: {type: string, description: The model's question when the status is needs_input}
        figures: {type: array, items: {$ref: "#/components/schemas/Figure"}}
        claims: {type: array, items: {$ref: "#/components/schemas/Claim"}, description: "The branches of the answer that were taken, outer ones first"}
        ungrounded: {type: array, items: {$ref: "#/components/schemas/Span"}, description: The numbers in the answer that the model made up}
        blocks: {type: array, items: {$ref: "#/components/schemas/Block"}, description: "What follows the answer: one for each item of the plan's `show`, until its results expire"}
        answer_step_id: {type: string, description: "The step whose table the answer chiefly rests on, or empty. It may be of an earlier run of the conversation"}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}, description: "Every attempt in order, failed ones too"}
        turns: {type: array, items: {$ref: "#/components/schemas/Turn"}}
        chart: {type: object, nullable: true, additionalProperties: true, description: "A Vega-Lite spec with inline data: that of the plan's `chart`, or else of its first chart block"}
        chart_step_id: {type: string}
        chart_note: {type: string, description: "What the chart leaves out, or why there is none"}
        warnings: {type: array, items: {$ref: "#/components/schemas/Warning"}}
        error: {$ref: "#/components/schemas/Failure"}
        metrics: {type: array, items: {type: string}, description: The compiled metrics that the answer rests on. Its steps have their definitions}
        verified: {type: boolean, description: Approved code ran unchanged}
        without_model:
          type: string
          enum: [metrics, verified, ready]
          description: Set if a question was answered with no model, from compiled metrics, a verified pair or one of the demo's ready plans
        alternatives:
          type: array
          description: Results on which a thorough run's plans disagreed
          items:
            type: object
            required: [answer, votes]
            properties:
              answer: {type: string}
              votes: {type: integer}
              step_id: {type: string}
        plan: {$ref: "#/components/schemas/Plan"}
        params: {type: object, additionalProperties: true, description: Those that its plan was given}
        feedback: {type: string, description: "`up`, `down` or empty"}
        created_at: {type: string, format: date-time}
        started_at: {type: string, format: date-time, nullable: true}
        finished_at: {type: string, format: date-time, nullable: true}
    Plan:
      type: object
      nullable: true
      description: In a run, its working steps with the earlier ones that they need. Post it again, edited or not, to rerun it.
      properties:
        steps:
          type: array
          nullable: true
          items:
            type: object
            required: [name, kind]
            properties:
              name: {type: string}
              kind: {$ref: "#/components/schemas/StepKind"}
              purpose: {type: string}
              code: {type: string}
              inputs: {type: array, nullable: true, items: {type: string}}
              source: {type: string}
              query: {$ref: "#/components/schemas/MetricQuery"}
              values: {type: object, additionalProperties: true, description: "Bound to the `:name`s of its SQL, beside the run's parameters"}
        chart: {$ref: "#/components/schemas/ChartHint"}
        show: {type: array, maxItems: 24, items: {$ref: "#/components/schemas/PlanBlock"}}
        answer: {type: string, description: "Text with placeholders such as `{{step.column[0]|,.0f}}`"}
        clarify: {type: string}
        locale: {type: string, description: "Such as de-DE. By default the source's"}
    StepKind: {type: string, enum: [sql, python, shell, javascript, metrics, explain]}
    Step:
      type: object
      required: [id, name, kind, purpose, code, inputs, status, started_at, duration_ms, stdout, stderr, sandbox_restarted, error, result]
      properties:
        id: {type: string}
        name: {type: string}
        kind: {$ref: "#/components/schemas/StepKind"}
        purpose: {type: string}
        code: {type: string}
        source: {type: string}
        query: {$ref: "#/components/schemas/MetricQuery"}
        values: {type: object, additionalProperties: true, description: "Bound to the `:name`s in `code`"}
        definitions: {$ref: "#/components/schemas/Definitions"}
        source_id: {type: string, description: Differs between two sources that had the same name}
        inputs: {type: array, items: {type: string}}
        status: {type: string, enum: [running, succeeded, failed, timed_out, cancelled]}
        started_at: {type: string, format: date-time}
        duration_ms: {type: number}
        stdout: {type: string}
        stderr: {type: string}
        sandbox_restarted: {type: boolean, description: Earlier variables were gone when this step began}
        error: {$ref: "#/components/schemas/Failure"}
        result: {$ref: "#/components/schemas/Table"}
        files: {type: array, items: {$ref: "#/components/schemas/File"}, description: Those that it made or changed}
        peak_memory_bytes: {type: integer, format: int64}
        output_bytes: {type: integer, format: int64}
        cpu_ms: {type: number, description: Processor time in the sandbox}
    Table:
      type: object
      nullable: true
      description: In a step, `rows` holds the first 100.
      required: [columns, rows, row_count, truncated]
      properties:
        columns:
          type: array
          items:
            type: object
            required: [name, type]
            properties:
              name: {type: string}
              type: {type: string, enum: [integer, decimal, float, boolean, text, date, timestamp, timestamptz, time, interval, array, json, bytes]}
        rows: {type: array, items: {type: array, items: {nullable: true}}}
        row_count: {type: integer}
        truncated: {type: boolean, description: The row limit cut the query}
        time_zone: {type: string, description: "The zone to show its instants in, if not UTC"}
    Figure:
      type: object
      description: A value in the answer, and the cell that it came from.
      required: [text, step, step_id, column, row, offset]
      properties:
        text: {type: string}
        step: {type: string}
        step_id: {type: string, description: It may be a step of an earlier run of the conversation}
        column: {type: string}
        row: {type: integer}
        offset: {type: integer, description: Where the text starts in the answer (in code points)}
        count: {type: boolean, description: "The text is the table's number of rows, so `column` and `row` mean nothing"}
    Turn:
      type: object
      description: One call of the model.
      required: [model, prompt_tokens, completion_tokens, duration_ms]
      properties:
        model: {type: string}
        prompt_tokens: {type: integer}
        completion_tokens: {type: integer}
        duration_ms: {type: number}
        repair: {type: boolean}
        cost: {type: number, description: "In US dollars, if the model has prices"}
        problem: {type: string, description: Why its reply was refused}
    Failure:
      type: object
      nullable: true
      required: [class, message]
      properties:
        class:
          type: string
          enum: [SQL_ERROR, SQL_REJECTED, CODE_ERROR, TIMEOUT, MEMORY_LIMIT, OUTPUT_LIMIT, ROW_LIMIT, PLAN_FAILURE, MODEL_ERROR,
            SOURCE_UNAVAILABLE, SANDBOX_UNAVAILABLE, INTERRUPTED]
        message: {type: string}
