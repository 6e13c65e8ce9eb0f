package engine

import (
	"iter"
	"regexp"
	"slices"
	"strings"
)

// Syntax holds the lexical rules in which dialects differ. The zero value is standard SQL.
// It serves to find parameters and names. Whether a statement is a query is always left to a parser.
type Syntax struct {
	Postgres bool // $tag$ and E'' strings, and comments that nest; DuckDB has these too
	MySQL    bool // `names`, "strings", backslash escapes and # comments
}

// TokenKind classifies a Token.
type TokenKind int

// The kinds of Token.
const (
	Symbol TokenKind = iota // one byte of anything else, or ::
	Space                   // white space or a comment
	Word                    // a keyword, a bare name or digits
	QuotedName
	String
)

// Token is a piece of a statement. A statement's tokens add up to its text.
type Token struct {
	Kind TokenKind
	Text string
}

// Tokens splits any text, however malformed.
func (s Syntax) Tokens(sql string) iter.Seq[Token] {
	return func(yield func(Token) bool) {
		for rest := sql; rest != ""; {
			kind, length := s.next(rest)
			if !yield(Token{kind, rest[:length]}) {
				return
			}
			rest = rest[length:]
		}
	}
}

var dollarTag = regexp.MustCompile(`^\$([\pL_][\pL\pN_]*)?\$`)

func (s Syntax) next(text string) (TokenKind, int) {
	switch first := text[0]; {
	case first <= ' ':
		return Space, 1
	case s.startsLineComment(text):
		line := through(text, 1, "\n")
		if !s.MySQL {
			line = through(text[:line], 1, "\r")
		}
		return Space, line
	case strings.HasPrefix(text, "/*"):
		return Space, s.blockComment(text)
	case strings.HasPrefix(text, "::"):
		return Symbol, 2
	case first == '\'', first == '"' && s.MySQL:
		return String, quoted(text, s.MySQL)
	case first == '"', first == '`' && s.MySQL:
		return QuotedName, quoted(text, false)
	case s.Postgres && (strings.HasPrefix(text, "E'") || strings.HasPrefix(text, "e'")):
		return String, 1 + quoted(text[1:], true)
	case s.Postgres && first == '$' && dollarTag.MatchString(text):
		tag := dollarTag.FindString(text)
		return String, through(text, len(tag), tag)
	case isWordByte(first):
		end := 1
		for end < len(text) && (isWordByte(text[end]) || text[end] == '$') {
			end++
		}
		return Word, end
	default:
		return Symbol, 1
	}
}

func (s Syntax) startsLineComment(text string) bool {
	dashes := strings.HasPrefix(text, "--")
	if s.MySQL {
		return text[0] == '#' || dashes && (len(text) == 2 || text[2] <= ' ' || text[2] == 0x7f)
	}
	return dashes
}

func (s Syntax) blockComment(text string) int {
	for at, depth := 2, 1; at+1 < len(text); at++ {
		switch pair := text[at : at+2]; {
		case pair == "*/" && depth == 1:
			return at + 2
		case pair == "*/":
			at, depth = at+1, depth-1
		case pair == "/*" && s.Postgres:
			at, depth = at+1, depth+1
		}
	}
	return len(text)
}

func isWordByte(b byte) bool {
	return b == '_' || b >= 0x80 || '0' <= b && b <= '9' || 'a' <= b|0x20 && b|0x20 <= 'z'
}

// through is the length of text up to the end of the first closer at or after from.
func through(text string, from int, closer string) int {
	if at := strings.Index(text[from:], closer); at >= 0 {
		return from + at + len(closer)
	}
	return len(text)
}

func quoted(text string, backslashes bool) int {
	quote := text[0]
	for at := 1; at < len(text); at++ {
		switch {
		case text[at] == '\\' && backslashes, text[at] == quote && at+1 < len(text) && text[at+1] == quote:
			at++
		case text[at] == quote:
			return at + 1
		}
	}
	return len(text)
}

// QuoteText spells text as a standard SQL string, in which a backslash escapes nothing.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// Quote spells a name so that it is read exactly.
func (s Syntax) Quote(name string) string {
	quote := `"`
	if s.MySQL {
		quote = "`"
	}
	return quote + strings.ReplaceAll(name, quote, quote+quote) + quote
}

var plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// Spell quotes a name only if it is not plain or is one of the reserved words, which are in upper case.
func (s Syntax) Spell(name string, reserved []string) string {
	if plainName.MatchString(name) && !slices.Contains(reserved, strings.ToUpper(name)) {
		return name
	}
	return s.Quote(name)
}
