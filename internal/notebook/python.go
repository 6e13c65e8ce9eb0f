package notebook

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// literal spells text as a Python string. Go's escapes mean the same there.
func literal(text string) string { return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD")) }

// block spells a program as a Python string that keeps its lines, where that is safe.
func block(source string) string {
	if strings.Contains(source, "'''") || strings.ContainsAny(source, "\r\x00") {
		return literal(source)
	}
	return "r'''\n" + source + "\n'''"
}

// jsonValue spells a Python expression for maps, lists and scalars.
func jsonValue(value any) string {
	text, _ := json.Marshal(value) // Only values that came from JSON or are text get here.
	return "json.loads(" + literal(string(text)) + ")"
}

// statement is one simple statement, or the head of a compound one.
type statement struct {
	start int
	// outline is its text without strings, comments and whatever stands in brackets.
	outline  string
	indented bool
}

var token = regexp.MustCompile(`(?s)"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*'|#[^\n]*|\\\r?\n|.`)

// statements splits code that is known to be valid Python.
func statements(source string) []statement {
	var found []statement
	depth, open, lineStart := 0, false, 0
	for _, span := range token.FindAllStringIndex(source, -1) {
		text := source[span[0]:span[1]]
		switch {
		case text[0] == '#' || text[0] == '\\':
			continue
		case depth == 0 && text == "\n":
			open, lineStart = false, span[1]
			continue
		case depth == 0 && text == ";":
			open = false
			continue
		case !open && strings.TrimSpace(text) == "":
			continue
		case !open:
			open, found = true, append(found, statement{start: span[0], indented: strings.ContainsRune(" \t", rune(source[lineStart]))})
		}
		if depth == 0 {
			found[len(found)-1].outline += text[:1]
		}
		if strings.Contains("([{", text) {
			depth++
		} else if strings.Contains(")]}", text) {
			depth--
		}
	}
	return found
}

var (
	definition       = regexp.MustCompile(`^(async\s+def|def|class)\s`)
	resultAssignment = regexp.MustCompile(`(^|[,:=]\s*)result\s*(,[^=]*|:[^=]+|[-+*/|&]+)?=[^=]|^global\s.*\bresult\b`)
)

// withResult makes a step that gave a table leave it in `result`: as in the sandbox, that is what the code
// assigned to the name, or else its last expression.
func withResult(source string) string {
	all, inDefinition := statements(source), false
	for _, s := range all {
		if !s.indented {
			inDefinition = definition.MatchString(s.outline)
		}
		if (!inDefinition || strings.HasPrefix(s.outline, "global")) && resultAssignment.MatchString(s.outline) {
			return source
		}
	}
	if len(all) == 0 || all[len(all)-1].indented {
		return source
	}
	last := all[len(all)-1].start
	return source[:last] + "result = " + source[last:]
}
