package sqlstep

import (
	"net/url"
	"regexp"
	"strings"
)

const hidden = "xxxxx"

var (
	option       = regexp.MustCompile(`(^|[?&\s])([\w%-]+)(\s*=\s*)('[^']*'|[^&]*)`)
	secretOption = regexp.MustCompile(`(?i)pass|pwd|token|secret|ssl-?key|credential`)
)

// Redact hides the passwords in a source's URL, even in a malformed one.
func Redact(sourceURL string) string {
	text := option.ReplaceAllStringFunc(sourceURL, func(found string) string {
		parts := option.FindStringSubmatch(found)
		if name, err := url.QueryUnescape(parts[2]); err == nil && !secretOption.MatchString(name) {
			return parts[1] + parts[2] + parts[3] + Redact(parts[4]) // in the style host=h password=p, the rest follows
		}
		return parts[1] + parts[2] + parts[3] + hidden
	})
	start := 0
	if at := strings.Index(text, "://"); at >= 0 {
		start = at + len("://")
	}
	// A password may hold an unescaped @ or /, so it runs to the last @.
	if colon, at := strings.Index(text[start:], ":"), strings.LastIndex(text[start:], "@"); colon >= 0 && at > colon {
		return text[:start+colon+1] + hidden + text[start+at:]
	}
	return text
}
