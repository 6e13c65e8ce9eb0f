package frame

import (
	"math"
	"strconv"
	"strings"
)

// appendInterval writes ISO 8601 as PostgreSQL does: every part has its own sign.
func appendInterval(out []byte, months, days, micros int64) []byte {
	if months == 0 && days == 0 && micros == 0 {
		return append(out, "PT0S"...)
	}
	part := func(n int64, unit byte) {
		if n != 0 {
			out = append(strconv.AppendInt(out, n, 10), unit)
		}
	}
	out = append(out, 'P')
	part(months/12, 'Y')
	part(months%12, 'M')
	part(days, 'D')
	if micros == 0 {
		return out
	}
	out = append(out, 'T')
	part(micros/3600e6, 'H')
	part(micros/60e6%60, 'M')
	if micros %= 60e6; micros != 0 {
		out = append(trimZeros(appendScaled(out, micros, 6)), 'S')
	}
	return out
}

// intervalSeconds measures an ISO 8601 duration, with PostgreSQL's 30-day months and 365.25-day years.
func intervalSeconds(s string) (float64, bool) {
	switch s {
	case "infinity":
		return math.Inf(1), true
	case "-infinity":
		return math.Inf(-1), true
	}
	s, ok := strings.CutPrefix(s, "P")
	calendar, clock, _ := strings.Cut(s, "T")
	days, calendarOK := sumParts(calendar, "YMWD", []float64{365.25, 30, 7, 1})
	seconds, clockOK := sumParts(clock, "HMS", []float64{3600, 60, 1})
	return days*secondsPerDay + seconds, ok && calendarOK && clockOK && len(calendar)+len(clock) > 0
}

func sumParts(s, units string, sizes []float64) (total float64, ok bool) {
	for i, size := range sizes {
		number, rest, found := strings.Cut(s, units[i:i+1])
		if !found {
			continue
		}
		n, err := strconv.ParseFloat(number, 64)
		if err != nil || strings.Trim(number, "-.0123456789") != "" || strings.ContainsAny(number, "eExX_") {
			return 0, false
		}
		total, s = total+n*size, rest
	}
	return total, s == ""
}
