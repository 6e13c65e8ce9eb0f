package engine

import (
	"database/sql/driver"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"quern/fault"
)

// Placeholder spells the nth parameter, counting from 1. The text that follows it in the query is in after.
type Placeholder func(n int, value any, after string) string

// Bind replaces each :name outside strings, quoted names and comments, and returns one value for each:
// nil, a bool, a string, an int64, a float64, a time.Time, or a json.Number for any other number.
func (s Syntax) Bind(sql string, params map[string]any, placeholder Placeholder) (string, []any, error) {
	var out strings.Builder
	var values []any
	copied := 0
	for _, found := range s.references(sql) {
		given, ok := params[found.name]
		if !ok && found.optional {
			continue
		}
		if !ok {
			return "", nil, fault.New(fault.SQLRejected, "the query uses the parameter :%s, which was given no value", found.name)
		}
		value, err := plainValue(given)
		if err != nil {
			return "", nil, fault.New(fault.SQLRejected, "the parameter :%s %v", found.name, err)
		}
		values = append(values, value)
		text := placeholder(len(values), value, sql[found.end:])
		if _, isDate := given.(Date); isDate {
			text = "CAST(" + text + " AS date)"
		}
		if found.start > 0 && isWordByte(sql[found.start-1]) {
			text = " " + text // LIMIT:n must not become the one word LIMIT$1
		}
		out.WriteString(sql[copied:found.start] + text)
		copied = found.end
	}
	return out.String() + sql[copied:], values, nil
}

// Date is a parameter of type date, written as 2024-02-29.
type Date string

func plainValue(value any) (any, error) {
	if number, ok := value.(json.Number); ok {
		if whole, err := number.Int64(); err == nil {
			return whole, nil
		}
		if _, err := json.Marshal(number); err != nil || number == "" {
			return nil, errors.New("is not a number")
		}
		return number, nil
	}
	plain, err := driver.DefaultParameterConverter.ConvertValue(value)
	if _, binary := plain.([]byte); err != nil || binary {
		return nil, fmt.Errorf("is a %T, not a number, a string, a boolean or a time", value)
	}
	return plain, nil
}

// Numbered turns Bind's values into a driver's arguments. A json.Number goes as its digits.
func Numbered(values []any) []driver.NamedValue {
	arguments := make([]driver.NamedValue, len(values))
	for i, value := range values {
		if number, ok := value.(json.Number); ok {
			value = string(number)
		}
		arguments[i] = driver.NamedValue{Ordinal: i + 1, Value: value}
	}
	return arguments
}
