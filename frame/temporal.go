package frame

import (
	"math"
	"strconv"
	"strings"
	"time"
)

const (
	secondsPerDay = 86_400
	microsPerDay  = secondsPerDay * 1_000_000

	// DuckDB has the same infinities.
	infiniteDays   = math.MaxInt32
	infiniteMicros = math.MaxInt64
)

var endOfDay = time.Date(0, time.January, 2, 0, 0, 0, 0, time.UTC).Unix()

func abs(n int64) int64 { return max(n, -n) }

func floorDiv(n, by int64) int64 {
	if n%by < 0 {
		return n/by - 1
	}
	return n / by
}

// instant is a date or timestamp cell in UTC, unless it is infinite.
func (v *vector) instant(row int) (time.Time, bool) {
	n := v.ints[row]
	if v.kind == Date {
		return time.Unix(n*secondsPerDay, 0).UTC(), -infiniteDays < n && n < infiniteDays
	}
	return time.UnixMicro(n).UTC(), -infiniteMicros < n && n < infiniteMicros
}

func (v *vector) appendTemporal(out []byte, row int) []byte {
	t, finite := v.instant(row)
	switch {
	case !finite && v.ints[row] < 0:
		return append(out, "-infinity"...)
	case !finite:
		return append(out, "infinity"...)
	case v.kind == Date:
		return t.AppendFormat(out, time.DateOnly)
	case v.kind == Timestamp:
		out = t.AppendFormat(out, time.RFC3339Nano)
		return out[:len(out)-len("Z")]
	case v.zone != nil:
		return appendLocal(out, t.In(v.zone))
	default:
		return t.AppendFormat(out, time.RFC3339Nano)
	}
}

// appendLocal keeps the seconds of an offset, which most places had before railway time.
func appendLocal(out []byte, t time.Time) []byte {
	if _, offset := t.Zone(); offset%60 != 0 {
		return t.AppendFormat(out, time.RFC3339Nano+":00")
	}
	return t.AppendFormat(out, time.RFC3339Nano)
}

// wallClock is what a clock in the vector's zone shows at a cell's instant, as a time in UTC.
func (v *vector) wallClock(row int) (time.Time, bool) {
	t, finite := v.instant(row)
	if v.zone == nil {
		return t, finite
	}
	_, offset := t.In(v.zone).Zone()
	return t.Add(time.Duration(offset) * time.Second), finite
}

func appendClock(out []byte, micros int64) []byte {
	seconds := micros / 1e6
	out = append(appendPadded(out, seconds/3600, 2), ':')
	out = append(appendPadded(out, seconds/60%60, 2), ':')
	return appendFraction(appendPadded(out, seconds%60, 2), micros%1e6)
}

func appendFraction(out []byte, micros int64) []byte {
	if micros == 0 {
		return out
	}
	return trimZeros(appendPadded(append(out, '.'), micros, 6))
}

func appendPadded(out []byte, n int64, width int) []byte {
	for width--; width > 0 && n < powersOfTen[width]; width-- {
		out = append(out, '0')
	}
	return strconv.AppendInt(out, n, 10)
}

// parseTimestamp reads ISO 8601 with any year, and PostgreSQL's variant of it. time.Parse stops at four-digit years.
func parseTimestamp(s string) (time.Time, bool) {
	s, beforeChrist := strings.CutSuffix(s, " BC")
	s, negative := strings.CutPrefix(s, "-")
	digits, s := leadingDigits(s)
	year, err := strconv.Atoi(digits)
	if err != nil || len(digits) < 4 || len(digits) > 7 || len(s) < 6 || s[0] != '-' || s[3] != '-' {
		return time.Time{}, false
	}
	if negative {
		year = -year
	} else if beforeChrist {
		year = 1 - year
	}
	month, day := twoDigits(s[1:3], 12), twoDigits(s[4:6], 31)
	t := time.Date(year, time.Month(month), int(day), 0, 0, 0, 0, time.UTC)
	if month < 1 || t.Day() != int(day) {
		return time.Time{}, false
	}
	if s = s[6:]; s == "" {
		return t, true
	}
	if s[0] != 'T' && s[0] != ' ' {
		return time.Time{}, false
	}
	return atClock(t, s[1:])
}

// atClock sets the time of day, and the zone if s ends with one.
func atClock(midnight time.Time, s string) (time.Time, bool) {
	s = strings.TrimSuffix(strings.TrimSuffix(s, "Z"), " UTC")
	if i := strings.IndexAny(s, "+-"); i >= 0 {
		offset, ok := parseOffset(s[i:])
		if !ok {
			return time.Time{}, false
		}
		s = strings.TrimSuffix(s[:i], " ")
		midnight = midnight.Add(-time.Duration(offset) * time.Second).In(time.FixedZone("", int(offset)))
	}
	micros, ok := parseClock(s)
	return midnight.Add(time.Duration(micros) * time.Microsecond), ok
}

// parseOffset reads +02, +0530 or -04:56:02 as seconds.
func parseOffset(s string) (int64, bool) {
	digits := strings.ReplaceAll(s[1:], ":", "")
	if len(digits) != 2 && len(digits) != 4 && len(digits) != 6 {
		return 0, false
	}
	digits += "0000"
	hours, minutes, seconds := twoDigits(digits[:2], 23), twoDigits(digits[2:4], 59), twoDigits(digits[4:6], 59)
	offset := hours*3600 + minutes*60 + seconds
	if s[0] == '-' {
		offset = -offset
	}
	return offset, min(hours, minutes, seconds) >= 0
}

// parseClock reads 18:00, 18:00:00 or 18:00:00.25 as microseconds, up to 24:00.
func parseClock(s string) (int64, bool) {
	if len(s) == len("15:04") {
		s += ":00"
	}
	if len(s) < 8 || s[2] != ':' || s[5] != ':' {
		return 0, false
	}
	hours, minutes, seconds := twoDigits(s[:2], 24), twoDigits(s[3:5], 59), twoDigits(s[6:8], 59)
	micros := (hours*3600 + minutes*60 + seconds) * 1e6
	if len(s) > 8 {
		fraction, rest := leadingDigits(s[9:])
		if s[8] != '.' || fraction == "" || rest != "" {
			return 0, false
		}
		micros += plainDecimal{fraction: fraction[:min(len(fraction), 6)]}.scaled(6)
	}
	return micros, min(hours, minutes, seconds) >= 0 && micros <= microsPerDay
}

// twoDigits is -1 for anything but a number up to limit.
func twoDigits(s string, limit int64) int64 {
	n := 10*int64(s[0]-'0') + int64(s[1]-'0')
	if s[0]-'0' > 9 || s[1]-'0' > 9 || n > limit {
		return -1
	}
	return n
}
