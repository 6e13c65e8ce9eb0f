// Package clip measures and shortens text for a prompt.
package clip

import (
	"fmt"
	"strings"
)

// Cost is the length of text once it is a JSON string, in bytes. That is never less than its characters, and it
// charges more for the scripts that take more tokens.
func Cost(text string) int {
	cost := len(text)
	for i := range len(text) {
		switch c := text[i]; {
		case c == '"' || c == '\\' || c == '\n' || c == '\t':
			cost++
		case c < ' ':
			cost += 5
		}
	}
	return cost
}

// Middle keeps both ends of text within a Cost of limit, and says how much it left out.
func Middle(text string, limit int) string {
	if Cost(text) <= limit {
		return text
	}
	for keep := min(len(text), limit-40) / 2; keep > 0; keep = keep * 3 / 4 {
		short := fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:keep], len(text)-2*keep, text[len(text)-keep:])
		if short = strings.ToValidUTF8(short, ""); Cost(short) <= limit {
			return short
		}
	}
	return ""
}

// Line makes text one line of about limit bytes at most.
func Line(text string, limit int) string {
	if len(text) > limit {
		text = strings.ToValidUTF8(text[:limit], "") + "…"
	}
	if strings.ContainsAny(text, "\n\r\t\u2028\u2029") {
		return strings.Join(strings.Fields(text), " ")
	}
	return text
}

// Lines joins as many lines as fit a Cost of limit, skipping any that does not.
func Lines(lines []string, limit int) string {
	var kept []string
	for _, line := range lines {
		if cost := Cost(line) + 2; cost <= limit {
			kept, limit = append(kept, line), limit-cost
		}
	}
	return strings.Join(kept, "\n")
}
