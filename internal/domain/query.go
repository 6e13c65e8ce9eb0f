package domain

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Query asks for compiled metrics. A field is a dimension's name or a table.column. From, Until, During and a
// condition's value may be ":name", for a parameter of the run.
type Query struct {
	Metrics []string    `json:"metrics" yaml:"metrics"`
	By      []string    `json:"by,omitempty" yaml:"by,omitempty"` // fields, and periods such as month
	Where   []Condition `json:"where,omitempty" yaml:"where,omitempty"`
	From    string      `json:"from,omitempty" yaml:"from,omitempty"`       // a date, or one such as today-30d
	Until   string      `json:"until,omitempty" yaml:"until,omitempty"`     // the first day that is left out
	During  string      `json:"during,omitempty" yaml:"during,omitempty"`   // such as last_month, for both ends
	Compare string      `json:"compare,omitempty" yaml:"compare,omitempty"` // previous_period or previous_year
	Order   []string    `json:"order,omitempty" yaml:"order,omitempty"`     // columns; "-revenue" is descending
	Limit   int         `json:"limit,omitempty" yaml:"limit,omitempty"`
	View    string      `json:"view,omitempty" yaml:"view,omitempty"` // which table an explain step gives, if not its causes
}

// Condition keeps the rows whose field compares so with the value.
type Condition struct {
	Field string `json:"field" yaml:"field"`
	Op    string `json:"op" yaml:"op"`
	Value any    `json:"value,omitempty" yaml:"value"` // text, a number or a boolean; for "in" and "not in", a list of them
}

// ParseQuery reads a query's JSON. It refuses an unknown key, as a misspelt filter would otherwise give a wrong figure.
func ParseQuery(data []byte) (Query, error) {
	var raw struct {
		Query
		Metrics OneOrMany[string]    `json:"metrics"`
		By      OneOrMany[string]    `json:"by"`
		Where   OneOrMany[Condition] `json:"where"`
		Order   OneOrMany[string]    `json:"order"`
	}
	if err := decodeStrictly(data, &raw); err != nil {
		return Query{}, fmt.Errorf("the query cannot be read: %s. Its keys are metrics, by, where (field, op, value), from, until, during, compare, order and limit",
			jsonProblem(err))
	}
	q := raw.Query
	q.Metrics, q.By, q.Where, q.Order = raw.Metrics, raw.By, raw.Where, raw.Order
	return q, nil
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	decoder.UseNumber()
	return decoder.Decode(into)
}

// UnmarshalJSON keeps every digit of a number.
func (c *Condition) UnmarshalJSON(data []byte) error {
	type plain Condition
	err := decodeStrictly(data, (*plain)(c))
	c.Value = exactly(c.Value)
	return err
}

// UnmarshalYAML keeps a date as the text that it is in JSON.
func (c *Condition) UnmarshalYAML(node *yaml.Node) error {
	datesAsText(node)
	var keys map[string]any
	if err := node.Decode(&keys); err != nil {
		return err
	}
	data, err := json.Marshal(keys)
	if err == nil {
		err = c.UnmarshalJSON(data)
	}
	if err != nil {
		return fmt.Errorf("line %d: %s", node.Line, jsonProblem(err))
	}
	return nil
}

func datesAsText(node *yaml.Node) {
	if node.ShortTag() == "!!timestamp" {
		node.Tag = "!!str"
	}
	for _, child := range node.Content {
		datesAsText(child)
	}
}

// Values are bound to the :names of one step's SQL.
type Values map[string]any

// UnmarshalJSON keeps every digit of a number.
func (v *Values) UnmarshalJSON(data []byte) error {
	err := decodeStrictly(data, (*map[string]any)(v))
	for name, value := range *v {
		(*v)[name] = exactly(value)
	}
	return err
}

// exactly turns a json.Number into an int64 or a float64 where that loses nothing, so that YAML writes it as a number.
func exactly(value any) any {
	switch value := value.(type) {
	case []any:
		for i := range value {
			value[i] = exactly(value[i])
		}
	case json.Number:
		const safeDigits = 15
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		if fraction, err := strconv.ParseFloat(string(value), 64); err == nil && len(value) <= safeDigits {
			return fraction
		}
	}
	return value
}

// ParameterIn reads ":name".
func ParameterIn(value any) (name string, ok bool) {
	text, _ := value.(string)
	name, ok = strings.CutPrefix(text, ":")
	return name, ok && name != "" && name == Identifier(name)
}

// QueryParameters lists the parameters that a query names.
func QueryParameters(q Query) (names []string) {
	values := []any{q.From, q.Until, q.During}
	for _, condition := range q.Where {
		list, _ := condition.Value.([]any)
		values = append(append(values, condition.Value), list...)
	}
	for _, value := range values {
		if name, ok := ParameterIn(value); ok {
			names = append(names, name)
		}
	}
	return names
}

// FieldsOf lists what a query groups and filters by.
func FieldsOf(q Query) []string {
	fields := slices.Clone(q.By)
	for _, condition := range q.Where {
		fields = append(fields, condition.Field)
	}
	return fields
}

// Text is what a step's author wrote: its code, or its query as JSON. Two steps of one kind with the same Text do the same.
func Text(s PlanStep) string {
	var written any = s.Query
	switch {
	case s.Query == nil && len(s.Values) == 0:
		return s.Code
	case s.Query == nil:
		written = s.Values
	}
	data, _ := json.Marshal(written) // Both were read from JSON or YAML.
	return strings.TrimSpace(s.Code + "\n" + string(data))
}

var errNoQuery = errors.New(`"query" is missing: it needs at least {"metrics": ["NAME"]}`)
