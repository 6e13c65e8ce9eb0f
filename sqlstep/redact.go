package sqlstep

import (
	"regexp"
	"strings"
)

var secretOption = regexp.MustCompile(`(?i)([\w%]*(?:pass|pwd|token|secret|sslkey|credential)[\w%]*\s*=\s*)('[^']*'|[^&]*)`)

// Redact hides the passwords in a source's URL, even in a malformed one.
func Redact(sourceURL string) string {
	const hidden = "xxxxx"
	text := secretOption.ReplaceAllString(sourceURL, "${1}"+hidden)
	start := 0
	if at := strings.Index(text, "://"); at >= 0 {
		start = at + len("://")
	}
	colon := strings.Index(text[start:], ":")
	if colon < 0 {
		return text
	}
	colon += start
	// A password may hold an unescaped @ or /, so it runs to the last @.
	if at := strings.LastIndex(text, "@"); at > colon {
		return text[:colon+1] + hidden + text[at:]
	}
	if option := secretOption.FindStringIndex(sourceURL); option != nil && option[0] > colon &&
		strings.Contains(sourceURL[colon:], "@") && !strings.Contains(sourceURL[:option[0]], "?") {
		// The password itself looked like an option.
		return text[:colon+1] + hidden
	}
	return text
}
