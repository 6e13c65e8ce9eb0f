# What an agent is told of each tool. Some clients cut a description at 2 KB, so the long guides stand in the schemas.
# QUERY_GUIDE, CHART_GUIDE and LIBRARIES are filled in with what Quern's own model is taught.
shared:
  source: &source {type: string, description: A name from list_sources. It can be left out if there is only one source.}
  cursor: &cursor {type: string, description: The next_cursor of the page before.}
  chart: &chart {type: boolean, description: "true charts the result even with no hint, and false never does."}
  names: &names {type: array, items: {type: string}}
  query: &query
    type: object
    description: |-
      "metrics" lists agreed metrics by the names that describe_source gives. QUERY_GUIDE
    required: [metrics]
    properties:
      metrics: *names
      by: *names
      where:
        type: array
        items:
          type: object
          required: [field, op]
          properties:
            field: {type: string}
            op: {type: string, enum: ["=", "!=", "<", "<=", ">", ">=", in, not in, contains, is null, is not null]}
            value: {description: "Text, a number or a boolean; a list of them for in and not in."}
      during: {type: string}
      from: {type: string}
      until: {type: string}
      compare: {type: string, enum: [previous_period, previous_year, previous_week]}
      order: *names
      limit: {type: integer}

tools:
  - name: list_sources
    title: List sources
    description: Lists the databases and uploaded files that you can analyze. Start here, then call describe_source.
    inputSchema:
      type: object
      properties: {cursor: *cursor}

  - name: describe_source
    title: Describe a source
    description: >-
      Gives a source's SQL dialect, time zone, tables, keys, sample values, the team's definitions, its agreed metrics and
      dimensions, and its verified questions. Read it before you write a query. A private source shows no stored value.
    inputSchema:
      type: object
      required: [source]
      properties:
        source: {type: string, description: A name from list_sources.}
        topic: {type: string, description: "The user's question, or names of tables. In a large source it decides which tables are shown."}

  - name: query_metrics
    title: Query metrics
    description: >-
      Computes a source's agreed metrics, grouped, filtered and compared as you ask. Quern writes the SQL from the team's
      definitions and counts no row twice, so prefer this to SQL of your own wherever a metric can give the figure. A wrong name
      fails with the choices. A grouped result comes with a chart. Example:
      {"source": "shop", "query": {"metrics": ["revenue"], "by": ["month"], "during": "2024", "compare": "previous_year"}}.
      For why a metric changed, use run_plan with a step of kind explain.
    inputSchema:
      type: object
      required: [query]
      properties: {source: *source, query: *query, chart: *chart}

  - name: run_plan
    title: Run a plan
    description: >-
      Runs your own analysis: read-only SQL, jailed Python, queries of metrics, and a search for why a metric changed. Quern
      checks the results, fills your answer's placeholders from their cells, and draws the chart. No model of Quern's is used.
      Each call stands alone, so send all the steps that the answer needs. If it fails, "error" and "notes" say why: mend the plan
      and send it again. Pass "warnings" on to the user, or mend their cause. You get at most 100 rows of a table, so let SQL add up
      and rank. Example: {"source": "shop", "question": "Which city sells most?", "plan": {"steps": [{"name": "s", "kind": "sql",
      "code": "SELECT city, sum(total) AS sales FROM orders GROUP BY city ORDER BY sales DESC"}],
      "answer": "{{s.city}} sells most, with {{s.sales|$,.0f}}.", "chart": {"step": "s", "mark": "bar", "x": "city", "y": "sales"}}}
    inputSchema:
      type: object
      required: [plan]
      properties:
        source: *source
        question: {type: string, description: "What the user asked. It titles the run, and the answer may repeat its numbers."}
        params: {type: object, description: "Values by name, bound to :name in SQL and queries, and params['name'] in Python."}
        chart: *chart
        plan:
          type: object
          properties:
            steps:
              type: array
              description: They run in order, and the first that fails ends the run.
              items:
                type: object
                required: [name, kind]
                properties:
                  name: {type: string, description: "An identifier, by which inputs, placeholders, charts and blocks name its table."}
                  kind:
                    type: string
                    description: |-
                      sql: "code" is one read-only query on the source, never on an earlier step. Name every output column.
                      python: for what SQL does badly, such as regressions and tests. Each of "inputs" is a pandas DataFrame of that name; pd, np, stats, sm and smf are imported. Assign a DataFrame or a dict to `result`. Never plot. There is no network, and only these are sure to be installed: LIBRARIES.
                      metrics: "query" in place of "code".
                      explain: finds the segments behind a change. Its "query" has one metric, the later period, "compare", and in "by" the fields to search if not all dimensions. Its columns are segment, label, before, after and effect. Make "answer" the word report to have it written up.
                  purpose: {type: string, description: A few words for the reader.}
                  code: {type: string}
                  inputs: *names
                  query: *query
                  source: {type: string, description: For a step that reads another source than the call's.}
            answer:
              type: string
              description: |-
                A few sentences. Never type a figure or a name from the results, as Quern warns of it: write {{step.column}} for a cell of the first row, or {{step.column[2]}} for row 2, counted from 0; -1 is the last. A d3 format may follow: {{s.share|.1%}}, {{s.total|$,.0f}}.
                {{len s}} counts rows, {{abs s.delta}} drops a sign, and {{s.name[:3]}} lists cells. A placeholder cannot compute.
                Let cells decide each direction, verdict and empty result: {{if s.delta > 0}}rose{{else if s.delta < 0}}fell{{else}}held{{end}}. Compare cells, len, numbers, "text" or null; join with and, or.
                A statistical answer states its sample size and an interval. Leave it out to get only the tables.
            chart:
              type: object
              description: |-
                A hint: {"step", "mark", "x", "y", "color", "title"}, where x, y and color are columns. If it cannot be drawn as asked, "notes" says why. CHART_GUIDE
            show:
              type: array
              items: {type: object}
              description: |-
                For a broad question, up to 24 blocks that follow the answer:
                {"kind": "tiles", "step", "tiles": [{"label", "value": COLUMN, "before": COLUMN, "format", "better": "higher" or "lower"}]}
                {"kind": "text", "text": like the answer, with ## headings and - lists}
                {"kind": "chart", and a hint's keys}
                {"kind": "table", "step", "formats": {COLUMN: FORMAT}}
            locale: {type: string, description: "Such as de-DE, if the answer is not in the source's language. Figures and months follow it."}

  - name: ask
    title: Ask a question
    description: >-
      Has Quern answer a question in plain words. A verified question, or a plain one about agreed metrics such as "revenue by month
      last year", needs no model. Any other uses the model that Quern has, and fails as MODEL_ERROR if it has none: then use
      query_metrics or run_plan. Each question stands alone. If the result has "clarify", ask again with that point settled.
    inputSchema:
      type: object
      required: [question]
      properties:
        question: {type: string}
        source: *source
        chart: *chart

  - name: list_analyses
    title: List saved analyses
    description: Lists the analyses that the team has saved, with their parameters. One that fits the question is better than a new plan.
    inputSchema:
      type: object
      properties: {cursor: *cursor}

  - name: run_analysis
    title: Run a saved analysis
    description: Runs a saved analysis on today's data, and gives its answer, tables and chart.
    inputSchema:
      type: object
      required: [name]
      properties:
        name: {type: string, description: A name from list_analyses.}
        params:
          type: object
          description: Its parameters by name. A date is 2024-03-01, or relative, such as today-30d or month_start-1m.
        chart: *chart
