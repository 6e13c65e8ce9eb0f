package metrics

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/sqlstep"
)

// token is a word, a quoted name, a string or a symbol of a definition's SQL.
type token struct {
	text   string
	spaced bool   // white space comes before it
	depth  int    // of the parentheses around it; a parenthesis has that of what surrounds the pair
	name   string // without its quotes; empty unless it could name something
}

type tokens []token

func (d dialect) tokens(sql string) (all tokens) {
	spaced, depth := false, 0
	for _, text := range sqlstep.Tokens(string(d), sql) {
		if text == " " {
			spaced = true
			continue
		}
		if text == ")" {
			depth--
		}
		all, spaced = append(all, token{text: text, spaced: spaced, depth: depth, name: d.nameIn(text)}), false
		if text == "(" {
			depth++
		}
	}
	return all
}

func (d dialect) nameIn(text string) string {
	mark := d.quoteMark()
	if len(text) > 2 && strings.HasPrefix(text, mark) && strings.HasSuffix(text, mark) {
		return strings.ReplaceAll(text[1:len(text)-1], mark+mark, mark)
	}
	if first, _ := utf8.DecodeRuneInString(text); (first == '_' || unicode.IsLetter(first)) && !strings.Contains(text, "'") {
		return text
	}
	return ""
}

// is compares with keywords and symbols.
func (t token) is(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(text, t.text) })
}

func (t token) isNumber() bool { return t.text != "" && '0' <= t.text[0] && t.text[0] <= '9' }

func (t token) isString() bool { return strings.HasSuffix(t.text, "'") }

// at gives the zero token beyond either end.
func (all tokens) at(i int) token {
	if i < 0 || i >= len(all) {
		return token{}
	}
	return all[i]
}

// closer finds the partner of an opening parenthesis, or the end.
func (all tokens) closer(open int) int {
	end := open + 1
	for end < len(all) && all[end].depth > all[open].depth {
		end++
	}
	return end
}

// dotted reads a name such as schema.table.column, and gives the position after it.
func (all tokens) dotted(i int) (path []string, end int) {
	for ; all.at(i).name != ""; i += 2 {
		path, end = append(path, all[i].name), i+1
		if !all.at(i + 1).is(".") {
			break
		}
	}
	return path, end
}

// split cuts at a keyword or symbol outside all parentheses.
func (all tokens) split(separator string) (parts []tokens) {
	start := 0
	for i, t := range all {
		if t.depth == all[0].depth && t.is(separator) {
			parts, start = append(parts, all[start:i]), i+1
		}
	}
	return append(parts, all[start:])
}

// isCall reports whether the tokens are one call, of one of the functions if any are given.
func (all tokens) isCall(functions ...string) bool {
	return all.at(1).is("(") && all[0].name != "" && !all[0].is("NOT") && (len(functions) == 0 || all[0].is(functions...)) && all.closer(1) == len(all)-1
}

func (all tokens) String() string {
	var text strings.Builder
	for i, t := range all {
		if t.spaced && i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(strings.ReplaceAll(t.text, "\n", lineBreak))
	}
	return text.String()
}

// splitName reads a text that is one dotted name and nothing else.
func (d dialect) splitName(text string) (path []string, isName bool) {
	all := d.tokens(text)
	path, end := all.dotted(0)
	return path, len(path) > 0 && end == len(all)
}

// lastName is a table's SQLName without its schema.
func (d dialect) lastName(sqlName string) string {
	all := d.tokens(sqlName)
	return all.at(len(all) - 1).text
}
