package prompt

import (
	"encoding/json"
	"fmt"
	"strings"

	"quern/internal/domain"
)

const (
	text     = `{"type":"string"}`
	sentence = `{"type":"string","minLength":1}`
	nullable = `{"anyOf":[{"type":"string"},{"type":"null"}]}`
	tag      = `{"type":"string","pattern":"^[a-z]{2,3}(-[A-Z]{2})?$"}`
	integer  = `{"type":"integer"}`

	maxItems = 8
)

// Demand narrows what a reply may be, to lead a model out of a loop.
type Demand int

// The demands, from none to the strictest.
const (
	AnyReply Demand = iota
	WithAnswer
	OnlyAnswer
	OnlyWords // the answer and text blocks
)

// ReplySchema is a JSON schema that a server can turn into a grammar. llama.cpp writes required keys first and keeps
// their order, so the order here is that of the examples, and every list is bounded so that a small model cannot loop.
func ReplySchema(options Options, demand Demand) json.RawMessage {
	kinds, operations := []string{"sql"}, []string{"list", "read"}
	if options.Python {
		kinds = append(kinds, "python")
	}
	if options.Workspace {
		kinds, operations = append(kinds, "shell", "javascript"), append(operations, "write", "look")
	}
	step := stepSchema(options, kinds, "code", text, "inputs", listOf(text, maxItems))
	if options.Metrics {
		step = anyOf(stepSchema(options, []string{"metrics", "explain"}, "query", querySchema()), step)
	}
	steps := listOf(step, maxItems)
	switch demand {
	case OnlyWords:
		return json.RawMessage(object(1, "answer", sentence, "show", listOf(textBlock, domain.MaxBlocks)))
	case OnlyAnswer:
		return json.RawMessage(object(1, answerKeys(options, sentence)...))
	case WithAnswer:
		return json.RawMessage(object(2, append([]string{"steps", steps}, answerKeys(options, sentence)...)...))
	}
	plan := append([]string{"steps", steps}, answerKeys(options, nullable)...)
	plan = append(plan, "clarify", nullable, "describe", listOf(text, maxItems))
	if options.Skills {
		plan = append(plan, "skills", listOf(text, maxItems))
	}
	if options.Files {
		operation := object(1, "op", oneOf(operations...), "path", text, "offset", integer, "limit", integer, "page", integer, "text", text)
		plan = append(plan, "file_ops", listOf(operation, maxItems))
	}
	return json.RawMessage(object(2, plan...))
}

var textBlock = object(2, "kind", oneOf(domain.BlockText), "text", sentence)

// answerKeys are the answer and what goes with it.
func answerKeys(options Options, answer string) []string {
	hint := []string{"step", text, "mark", oneOf(markNames()...), "x", text, "y", text, "color", text}
	if !options.TeachReports {
		return []string{"answer", answer, "chart", object(2, hint...), "locale", tag}
	}
	hint = append(hint, "stack", oneOf("sum", "share"))
	for _, key := range []string{"low", "high", "fit", "target", "y2", "facet", "format", "title"} {
		hint = append(hint, key, text)
	}
	tile := object(2, "label", text, "value", text, "before", text, "format", text, "better", oneOf("higher", "lower"))
	block := anyOf(
		textBlock,
		object(3, "kind", oneOf(domain.BlockTiles), "step", text, "tiles", listOf(tile, domain.MaxTiles)),
		object(3, append([]string{"kind", oneOf(domain.BlockChart)}, hint...)...),
		object(2, "kind", oneOf(domain.BlockTable), "step", text, "formats", `{"type":"object","additionalProperties":{"type":"string"}}`, "title", text),
	)
	return []string{"answer", answer, "chart", object(2, hint...), "show", listOf(block, domain.MaxBlocks), "locale", tag}
}

// stepSchema takes the keys that are particular to some kinds. The first of them is required.
func stepSchema(options Options, kinds []string, own ...string) string {
	step := append([]string{
		"name", `{"type":"string","pattern":"^[a-z][a-z0-9_]{0,39}$"}`, "kind", oneOf(kinds...), "purpose", `{"type":"string","maxLength":120}`,
	}, own...)
	if options.SeveralSources {
		step = append(step, "source", text)
	}
	return object(4, step...)
}

// object takes keys and their schemas in turn. The first `required` keys must be present.
func object(required int, pairs ...string) string {
	var keys, properties []string
	for i := 0; i < len(pairs); i += 2 {
		keys, properties = append(keys, pairs[i]), append(properties, fmt.Sprintf("%q:%s", pairs[i], pairs[i+1]))
	}
	return fmt.Sprintf(`{"type":"object","properties":{%s},"required":%s,"additionalProperties":false}`,
		strings.Join(properties, ","), JSON(keys[:required]))
}

func listOf(item string, most int) string {
	return fmt.Sprintf(`{"type":"array","maxItems":%d,"items":%s}`, most, item)
}

func anyOf(schemas ...string) string { return `{"anyOf":[` + strings.Join(schemas, ",") + `]}` }

func oneOf(values ...string) string { return `{"type":"string","enum":` + JSON(values) + `}` }
