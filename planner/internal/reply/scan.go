package reply

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
)

var literals = [][2]string{
	{"true", "true"}, {"false", "false"}, {"null", "null"},
	{"True", "true"}, {"False", "false"}, {"None", "null"},
}

var unicodeEscape = regexp.MustCompile(`^\\u[[:xdigit:]]{4}`)

// scanObject copies the object that starts text, up to its closing brace. On the way it drops comments and trailing
// commas, reads Python's literals, and escapes raw line breaks and stray backslashes in strings.
// length is how far it read.
func scanObject(text string) (object []byte, length int, err error) {
	depth := 0
	for at := 0; at < len(text); {
		switch c := text[at]; {
		case c == '"':
			var used int
			object, used = appendString(object, text[at:])
			at += used
			continue
		case c == '/' && commentLength(text[at:]) > 0:
			at += commentLength(text[at:])
			continue
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			object = bytes.TrimSuffix(bytes.TrimRight(object, " \t\r\n"), []byte(","))
			if depth--; depth == 0 {
				return append(object, c), at + 1, nil
			}
		case !strings.ContainsRune(" \t\r\n:,+-.0123456789eE", rune(c)):
			written, meant := literalAt(text[at:])
			if written == "" {
				return nil, at, fmt.Errorf("unexpected text at %.30q; a quote inside a string needs a backslash", text[at:])
			}
			object = append(object, meant...)
			at += len(written)
			continue
		}
		object = append(object, text[at])
		at++
	}
	return nil, len(text), ErrCutOff
}

// commentLength is zero unless text starts with a comment. One that never ends takes all of text.
func commentLength(text string) int {
	var end string
	switch {
	case strings.HasPrefix(text, "//"):
		end = "\n"
	case strings.HasPrefix(text, "/*"):
		end = "*/"
	default:
		return 0
	}
	_, after, _ := strings.Cut(text[2:], end)
	return len(text) - len(after)
}

func literalAt(text string) (written, meant string) {
	for _, literal := range literals {
		if strings.HasPrefix(text, literal[0]) {
			return literal[0], literal[1]
		}
	}
	return "", ""
}

// appendString copies the string that starts text, or all of text if the string never ends.
func appendString(out []byte, text string) ([]byte, int) {
	out = append(out, '"')
	inQuotes := false // between two bare apostrophes
	for at := 1; at < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			return append(out, c), at + 1
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		case c != '\\' || at+1 == len(text):
			inQuotes = inQuotes != (c == '\'')
			out = append(out, c)
		case text[at+1] == '\'':
			if inQuotes { // The escape is the code's own, as in 'it\'s'. Elsewhere it is needless.
				out = append(out, c, c)
			}
			out = append(out, '\'')
			at++
		case strings.IndexByte(`"\/nrt`, text[at+1]) >= 0 || unicodeEscape.MatchString(text[at:]):
			out = append(out, c, text[at+1])
			at++
		default: // A regular expression's \d, or its \b: no plan means a backspace or a form feed.
			out = append(out, c, c)
		}
	}
	return out, len(text)
}
