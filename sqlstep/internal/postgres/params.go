package postgres

import (
	"encoding/json"
	"regexp"
	"strconv"
	"time"
)

var nullTest = regexp.MustCompile(`(?i)^\s*IS\s*(NOT\s*)?NULL\b`)

// placeholder gives a parameter the type that the same value would have as a literal.
func placeholder(n int, value any, after string) string {
	name := "$" + strconv.Itoa(n)
	cast := func(to string) string { return "(" + name + "::" + to + ")" }
	switch v := value.(type) {
	case int64:
		if v == int64(int32(v)) {
			return cast("int4")
		}
		return cast("int8")
	case float64, json.Number:
		return cast("numeric")
	case bool:
		return cast("bool")
	case time.Time:
		return cast("timestamptz")
	}
	if nullTest.MatchString(after) {
		return cast("text") // nothing else there would give it a type
	}
	return name
}
