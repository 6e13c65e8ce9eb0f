version: "2"

linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, misspell, nolintlint, rowserrcheck, unconvert]
  settings:
    misspell:
      ignore-rules: [cancelled, cancelling]
    depguard:
      rules:
        fiber:
          files: ["!**/web/**"]
          deny: [{pkg: github.com/gofiber, desc: only web speaks HTTP}]
        mcp:
          files: ["!**/internal/mcp/**", "!$test"]
          deny: [{pkg: github.com/modelcontextprotocol, desc: only internal/mcp speaks MCP}]
        arrow:
          files: ["!**/frame/**"]
          deny: [{pkg: github.com/apache/arrow, desc: only frame knows Arrow}]
        openai:
          files: ["!**/planner/internal/llm/**"]
          deny: [{pkg: github.com/sashabaranov, desc: only planner/internal/llm calls the model}]
        seccomp:
          files: ["!**/internal/jail/**"]
          deny: [{pkg: github.com/seccomp, desc: only internal/jail builds filters}]
        foundations:
          files: ["**/fault/**", "**/frame/**", "**/internal/jail/**", "**/migrations/**", "**/internal/local/**", "!$test"]
          list-mode: lax
          allow: [quern/frame/internal, quern/internal/jail, quern/internal/local]
          deny: [{pkg: quern/, desc: imports point down}]
        domain:
          files: ["**/internal/domain/**", "!$test"]
          list-mode: lax
          allow: [quern/fault, quern/frame]
          deny: [{pkg: quern/, desc: imports point down}]
        steps:
          files: ["**/chartspec/**", "**/pyexec/**", "**/sqlstep/**", "!$test"]
          list-mode: lax
          allow: [quern/fault, quern/frame, quern/internal/memory, quern/internal/jail, quern/internal/locale, quern/internal/domain, quern/chartspec/, quern/pyexec/, quern/sqlstep]
          deny: [{pkg: quern/, desc: imports point down}]
        planner:
          files: ["**/planner/**", "!$test"]
          list-mode: lax
          allow: [quern/fault, quern/frame, quern/internal/memory, quern/internal/locale, quern/internal/domain, quern/internal/charting, quern/internal/lineage, quern/internal/causes, quern/internal/direct, quern/internal/metrics, quern/internal/period, quern/chartspec, quern/pyexec, quern/sqlstep, quern/planner]
          deny: [{pkg: quern/, desc: imports point down}]
        causes:
          files: ["**/internal/causes/**", "!$test"]
          list-mode: lax
          allow: [quern/fault, quern/frame, quern/internal/domain, quern/internal/metrics, quern/internal/period]
          deny: [{pkg: quern/, desc: imports point down}]
        questions:
          files: ["**/internal/direct/**", "**/internal/grammar/**", "!$test"]
          list-mode: lax
          allow: [quern/fault, quern/frame, quern/internal/causes, quern/internal/domain, quern/internal/grammar, quern/internal/metrics, quern/internal/period, quern/sqlstep]
          deny: [{pkg: quern/, desc: imports point down}]
        plumbing:
          files: ["**/internal/refusal/**", "**/internal/memory/**", "**/internal/lazy/**", "**/internal/scratch/**", "**/internal/timetable/**", "**/internal/unusual/**", "!$test"]
          deny: [{pkg: quern/, desc: imports point down}]
        store:
          files: ["**/internal/store/*.go", "!$test"]
          list-mode: lax
          allow: [quern/fault, quern/frame, quern/internal/memory, quern/migrations, quern/internal/domain, quern/internal/refusal]
          deny: [{pkg: quern/, desc: the store keeps plain data and knows no planner}]
        worker:
          files: ["**/internal/worker/**", "!$test"]
          list-mode: lax
          allow: [quern/fault, quern/frame, quern/internal/memory, quern/internal/domain, quern/internal/refusal, quern/internal/store]
          deny: [{pkg: quern/, desc: the worker has durable jobs only}]
        equipment:
          files: ["**/internal/sources/**", "**/internal/runtimes/**", "**/internal/ingest/**", "**/internal/importer/**", "**/internal/eval/**", "**/internal/notebook/**", "**/internal/report/**", "**/internal/delivery/**", "**/internal/signon/**", "!$test"]
          deny:
            - {pkg: quern/internal/worker, desc: imports point down}
            - {pkg: quern/internal/runner, desc: imports point down}
            - {pkg: quern/internal/service, desc: imports point down}
            - {pkg: quern/web, desc: imports point down}
        runner:
          files: ["**/internal/runner/**", "!$test"]
          deny: [{pkg: quern/internal/service, desc: imports point down}, {pkg: quern/web, desc: imports point down}]
        service:
          files: ["**/internal/service/**", "!$test"]
          deny: [{pkg: quern/web, desc: imports point down}]
        doors:
          files: ["**/web/**", "**/internal/mcp/**", "!$test"]
          list-mode: lax
          allow: [quern/internal/mcp, quern/fault, quern/frame, quern/internal/memory, quern/internal/domain, quern/internal/refusal, quern/internal/service, quern/web]
          deny: [{pkg: quern/, desc: a door calls only the service}]
  exclusions:
    generated: lax
    paths: [node_modules]

formatters:
  enable: [gofmt]
