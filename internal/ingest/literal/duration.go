package literal

import (
	"regexp"
	"strings"
	"time"
)

var duration = regexp.MustCompile(`^(-?)(?:(\d{1,5}) days?,? )?(\d{1,7}):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,9}))?)?$`)

// ParseDuration reads a length of time such as 30:15:00, -0:45 or Python's "1 day, 6:00:00", to the millisecond.
// hasSeconds is false for 30:15, which is read as hours and minutes, but could be minutes and seconds, or a score.
func ParseDuration(text string) (length time.Duration, hasSeconds, ok bool) {
	if len(text) > 40 || !strings.Contains(text, ":") {
		return 0, false, false
	}
	parts := duration.FindStringSubmatch(text)
	if parts == nil {
		return 0, false, false
	}
	const mostHours = 2_400_000 // within what a time.Duration holds
	negative, days, hours := parts[1] == "-", value(parts[2]), value(parts[3])
	if days*24+hours > mostHours {
		return 0, false, false
	}
	millis := ((hours*60+value(parts[4]))*60+value(parts[5]))*1000 + value((parts[6] + "000")[:3])
	switch {
	case negative && days > 0: // Python's sign is that of the days alone
		days = -days
	case negative:
		millis = -millis
	}
	return time.Duration(days*86_400_000+millis) * time.Millisecond, parts[5] != "", true
}
