package runner

import (
	"encoding/json"
	"errors"
	"math"
	"strconv"
	"time"
	"unicode/utf8"

	"quern/internal/refusal"
	"quern/internal/store"
)

// Arguments gives a request's parameters as typed values. Pass them through FixDates before they are used.
func Arguments(request store.Request) (map[string]any, error) {
	if len(request.Params) == 0 {
		return nil, nil
	}
	arguments := map[string]any{}
	for name, raw := range request.Params {
		parameter, err := request.Parameter(name)
		if err != nil {
			return nil, err
		}
		if arguments[name], err = ParseArgument(parameter, raw); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}

// parseText reads a value of the parameter's type as a URL would spell it.
func parseText(p store.Parameter, text string) (value any, err error) {
	example := "text"
	value = text
	switch p.Type {
	case "integer":
		example = "a whole number, such as 42"
		value, err = strconv.ParseInt(text, 10, 64)
	case "number":
		example = "a number, such as 4.5"
		value, err = parseFinite(text)
	case "boolean":
		example = "true or false"
		value, err = strconv.ParseBool(text)
	case "date":
		example = "a date, such as 2024-02-29, today-30d or month_start"
		value, err = parseDate(text)
	case "timestamp":
		example = "a time with its zone, such as 2024-02-29T18:00:00Z"
		value, err = time.Parse(time.RFC3339, text)
	default:
		if !utf8.ValidString(text) {
			err = errors.New("not UTF-8")
		}
	}
	if err != nil {
		return nil, refusal.New(refusal.Invalid, "Parameter %q must be %s, not %q.", p.Name, example, text)
	}
	return value, nil
}

// ParseArgument reads a value of the parameter's type from a JSON string, number or boolean. Null is nil.
func ParseArgument(p store.Parameter, raw json.RawMessage) (any, error) {
	var text *string
	if json.Unmarshal(raw, &text) != nil {
		return parseText(p, string(raw))
	}
	if text == nil {
		return nil, nil
	}
	return parseText(p, *text)
}

func parseFinite(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err == nil && (math.IsNaN(number) || math.IsInf(number, 0)) {
		err = errors.New("not finite")
	}
	return number, err
}
