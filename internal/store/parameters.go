package store

import (
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"quern/internal/refusal"
	"quern/sqlstep"
)

// Parameter is a typed value that a saved analysis takes. It is bound, never pasted into code.
type Parameter struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Default is JSON. Without one, every rerun must give a value.
	Default json.RawMessage `json:"default,omitempty"`
}

// Parse reads a value of the parameter's type as a URL would spell it.
func (p Parameter) Parse(text string) (value any, err error) {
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
		example = "a date, such as 2024-02-29"
		_, err = time.Parse(time.DateOnly, text)
		value = sqlstep.Date(text)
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

// ParseJSON reads a value of the parameter's type from a JSON string, number or boolean. Null is nil.
func (p Parameter) ParseJSON(raw json.RawMessage) (any, error) {
	var text *string
	if json.Unmarshal(raw, &text) != nil {
		return p.Parse(string(raw))
	}
	if text == nil {
		return nil, nil
	}
	return p.Parse(*text)
}

// Parameter describes a value that the request has, with that value as the default.
// Its type is the declared one, or else the one that its JSON has.
func (r Request) Parameter(name string) (Parameter, error) {
	raw := r.Params[name]
	if i := slices.IndexFunc(r.ParamTypes, func(p Parameter) bool { return p.Name == name }); i >= 0 {
		return Parameter{Name: name, Type: r.ParamTypes[i].Type, Default: raw}, nil
	}
	parameter := Parameter{Name: name, Type: "text", Default: raw}
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return parameter, refusal.New(refusal.Invalid, "Parameter %q is out of range.", name)
	}
	switch value.(type) {
	case bool:
		parameter.Type = "boolean"
	case float64:
		parameter.Type = "number"
		if _, err := strconv.ParseInt(string(raw), 10, 64); err == nil {
			parameter.Type = "integer"
		}
	case []any, map[string]any:
		return parameter, refusal.New(refusal.Invalid, "Parameter %q must be text, a number, a boolean or null.", name)
	}
	return parameter, nil
}

func parseFinite(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	if err == nil && (math.IsNaN(number) || math.IsInf(number, 0)) {
		err = errors.New("not finite")
	}
	return number, err
}

// Arguments gives the request's parameters as typed values.
func (r Request) Arguments() (map[string]any, error) {
	if len(r.Params) == 0 {
		return nil, nil
	}
	arguments := map[string]any{}
	for name, raw := range r.Params {
		parameter, err := r.Parameter(name)
		if err != nil {
			return nil, err
		}
		if arguments[name], err = parameter.ParseJSON(raw); err != nil {
			return nil, err
		}
	}
	return arguments, nil
}
