package metrics

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"quern/internal/domain"
)

// condition is one of a query's filters, with its values bound.
type condition struct {
	field       *field
	write       func(field string) string
	holdsOfNull bool
}

const maxListValues = 1000

func (c *compiler) condition(asked domain.Condition) (condition, error) {
	f, err := c.field(asked.Field)
	if err != nil {
		return condition{}, err
	}
	op := strings.ToUpper(strings.Join(strings.Fields(strings.ReplaceAll(asked.Op, "_", " ")), " "))
	op = cmp.Or(map[string]string{"!=": "<>", "==": "="}[op], op)
	var value string
	switch op {
	case "IS NULL", "IS NOT NULL":
	case "=", "<>", "<", "<=", ">", ">=":
		value, err = c.bind(f, asked.Value)
	case "IN", "NOT IN":
		value, err = c.bindList(f, asked.Value)
	case "CONTAINS":
		return c.containing(f, asked.Value)
	default:
		err = fmt.Errorf("op must be one of =, !=, <, <=, >, >=, in, not in, contains, is null and is not null, not %.40q", asked.Op)
	}
	if err != nil {
		return condition{}, fmt.Errorf("the filter on %.80s: %w", asked.Field, err)
	}
	// A date stands for its whole day. With < and >= its midnight does as well, and leaves an index usable.
	byDay := f.is(timestampType) && op != "<" && op != ">=" && value != "" && c.areDates(listOf(asked.Value))
	write := func(field string) string {
		if byDay {
			field = asDate(c.dialect.inSessionZone(field, f.sql.plainColumn()))
		}
		return strings.TrimSpace(field + " " + op + " " + value)
	}
	return condition{field: f, write: write, holdsOfNull: op == "IS NULL"}, nil
}

// isLeftOut reports whether a filter's value is a parameter that the run gives as null.
func (c *compiler) isLeftOut(asked domain.Condition) bool {
	return asked.Value != nil && c.given(asked.Value) == nil
}

func (c *compiler) areDates(values []any) bool {
	return !slices.ContainsFunc(values, func(value any) bool {
		text, _ := c.given(value).(string)
		_, err := c.options.Calendar.Date(text)
		return err != nil
	})
}

func (c *compiler) containing(f *field, value any) (condition, error) {
	value, err := c.scalar(value)
	if err != nil {
		return condition{}, fmt.Errorf("the filter on %s: %w", f.name, err)
	}
	text := c.parameter(f, fmt.Sprint(value))
	return condition{field: f, write: func(field string) string { return c.dialect.contains(field, text, f.is(textType)) }}, nil
}

// listOf reads one value as a list of one.
func listOf(value any) (list []any) {
	switch value := value.(type) {
	case []any:
		return value
	case []string:
		for _, text := range value {
			list = append(list, text)
		}
		return list
	}
	return []any{value}
}

func (c *compiler) bindList(f *field, value any) (string, error) {
	list := listOf(value)
	if len(list) == 0 || len(list) > maxListValues {
		return "", fmt.Errorf("its list must have 1 to %d values", maxListValues)
	}
	names := make([]string, len(list))
	for i, item := range list {
		name, err := c.bind(f, item)
		if err != nil {
			return "", err
		}
		names[i] = name
	}
	return "(" + strings.Join(names, ", ") + ")", nil
}

// scalar is the value itself, or that of the run's parameter which it names.
func (c *compiler) scalar(value any) (any, error) {
	switch value := c.given(value).(type) {
	case nil:
		return nil, errors.New(`it needs a value; to find missing ones, use the op "is null"`)
	case []any, []string, map[string]any:
		return nil, errors.New(`its value must be one text, number or boolean; for several, use the op "in"`)
	default:
		return value, nil
	}
}

var plainNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)

// bind fits a value to the field's type, which some engines would refuse to do and MySQL would do wrongly.
func (c *compiler) bind(f *field, value any) (string, error) {
	value, err := c.scalar(value)
	if err != nil {
		return "", err
	}
	text, isText := value.(string)
	switch {
	case f.is(textType) && !isText:
		value = fmt.Sprint(value)
	case f.is(numberType) && isText && !plainNumber.MatchString(text):
		return "", fmt.Errorf("it holds numbers, and %.40q is not one", text)
	case f.is(numberType) && isText:
		value = json.Number(text)
	case f.is(momentType) && isText:
		if date, err := c.options.Calendar.Date(text); err == nil {
			return asDate(c.parameter(f, date.Format(time.DateOnly))), nil
		}
		if c.dialect == trino {
			return "CAST(" + c.parameter(f, strings.Replace(text, "T", " ", 1)) + " AS " + f.sql.plainColumn().Type + ")", nil
		}
	}
	return c.parameter(f, value), nil
}

// parameter gives a value a :name of its own.
func (c *compiler) parameter(f *field, value any) string {
	name := f.name
	for n := 2; c.values[name] != nil; n++ {
		name = f.name + "_" + strconv.Itoa(n)
	}
	c.values[name] = value
	return ":" + name
}
