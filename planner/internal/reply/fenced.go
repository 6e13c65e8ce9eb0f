package reply

import (
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
)

var (
	fence      = regexp.MustCompile("(?s)```(?:([a-zA-Z0-9]*)[ \t\r]*\n|(sql|python) )?(.*?)(```|$)")
	opensQuery = regexp.MustCompile(`(?i)^(--.*\n\s*)*\(*\s*(select\s|with\s+(recursive\s+)?\S+\s*(\(.*\)\s*)?as\b)`)
	pythonTags = []string{"python", "python3", "py"}
)

// Said is a reply without the thinking before it.
func Said(text string) string {
	if at := strings.LastIndex(text, thinkClose); at >= 0 {
		return strings.TrimSpace(text[at+len(thinkClose):])
	}
	if text = strings.TrimSpace(text); strings.HasPrefix(text, thinkOpen) {
		return ""
	}
	return text
}

// Code finds SQL or Python in a reply: the last fenced block of that kind, as earlier ones are drafts. A query needs no
// fence if it is all that was said. Code that may have been cut off is not returned.
func Code(text, kind string, cutOff bool) (code string) {
	text = Said(text)
	blocks := fence.FindAllStringSubmatch(text, -1)
	if len(blocks) == 0 && !cutOff && kind == domain.KindSQL && opensQuery.MatchString(text) {
		return text
	}
	for _, block := range blocks {
		tag, body, closed := strings.ToLower(block[1]+block[2]), strings.TrimSpace(block[3]), block[4] != ""
		if body != "" && (closed || !cutOff) && kindOf(tag, body) == kind {
			code = body
		}
	}
	return code
}

func kindOf(tag, body string) string {
	switch {
	case strings.Contains(tag, "sql") || opensQuery.MatchString(body):
		return domain.KindSQL
	case tag == "" || slices.Contains(pythonTags, tag):
		return domain.KindPython
	}
	return ""
}
