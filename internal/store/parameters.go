package store

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"quern/internal/refusal"
)

// Parameter is a typed value that a saved analysis takes. It is bound, never pasted into code.
type Parameter struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Default is JSON. Without one, every rerun must give a value.
	Default json.RawMessage `json:"default,omitempty"`
}

// Parameters describes all the values of a request that was accepted: the declared ones in their order, or else by name.
func (r Request) Parameters() (parameters []Parameter) {
	place := func(name string) int {
		return slices.IndexFunc(r.ParamTypes, func(p Parameter) bool { return p.Name == name })
	}
	names := slices.Sorted(maps.Keys(r.Params))
	slices.SortStableFunc(names, func(a, b string) int { return place(a) - place(b) })
	for _, name := range names {
		parameter, _ := r.Parameter(name) // A request with a wrong value is not accepted.
		parameters = append(parameters, parameter)
	}
	return parameters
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
