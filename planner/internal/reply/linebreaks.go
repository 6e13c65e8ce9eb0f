package reply

import (
	"regexp"
	"strings"

	"quern/internal/domain"
)

// syntax is enough of a language to tell its strings and its line comments from the rest.
type syntax struct {
	literal *regexp.Regexp
	comment string
}

// Shell and JavaScript are absent, as a bare \n can mean something in them.
var syntaxes = map[string]syntax{
	domain.KindSQL:    {regexp.MustCompile(`^(?s:'[^']*'|"[^"]*"|` + "`[^`]*`" + `|\$\$.*?\$\$|/\*.*?\*/)`), "--"},
	domain.KindPython: {regexp.MustCompile(`^(?s:"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"])*"|'(?:\\.|[^\\'])*')`), "#"},
}

var (
	escapedBreak = regexp.MustCompile(`^(?:\\r)?\\n`)
	// A comment that speaks of \n has it stand alone, as a word.
	endsWord     = regexp.MustCompile(`^(?:$|[\n'"` + "`" + `),.;]| \S)`)
	startsClause = regexp.MustCompile(`^(?:\s|\\t)*(?:SELECT|FROM|JOIN|LEFT|WHERE|AND|OR|GROUP|HAVING|ORDER|LIMIT|UNION)\b`)
)

// WithLineBreaks mends code whose line breaks were escaped twice, so that it holds a backslash and an n for each.
// Outside a string those two mean nothing else, and after a comment they would silently swallow the rest of the code.
func WithLineBreaks(kind, code string) string {
	language, known := syntaxes[kind]
	if !known || !strings.Contains(code, `\n`) {
		return code
	}
	hasLines := strings.Contains(strings.TrimSpace(code), "\n")
	var out strings.Builder
	inComment := false
	for at := 0; at < len(code); {
		rest := code[at:]
		read, written := rest[:1], rest[:1]
		switch escape := escapedBreak.FindString(rest); {
		case escape != "" && (!inComment || endsComment(code[:at], rest[len(escape):], hasLines)):
			read, written = escape, "\n"
		case inComment:
		case strings.HasPrefix(rest, `\t`):
			read, written = `\t`, "\t"
		case strings.HasPrefix(rest, language.comment):
			inComment = true
		default:
			if literal := language.literal.FindString(rest); literal != "" {
				read, written = literal, literal
			}
		}
		inComment = inComment && written != "\n"
		out.WriteString(written)
		at += len(read)
	}
	return out.String()
}

// endsComment reports whether a \n in a comment is a line break, given the code on either side of it.
func endsComment(before, after string, hasLines bool) bool {
	if startsClause.MatchString(after) {
		return true
	}
	standsAlone := strings.ContainsAny(before[len(before)-1:], " '\"`(") && endsWord.MatchString(after)
	return !hasLines && !standsAlone
}
