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
	"quern/internal/period"
)

// field is something to group or filter by: a dimension or a column.
type field struct {
	name  string // of its column in a result
	table *table
	via   *hop
	sql   expression
}

func (m *Model) dimensionField(dimension domain.Dimension) (*field, error) {
	f, err := m.readDimension(dimension)
	if err != nil {
		return nil, fmt.Errorf("dimension %q: %w", dimension.Name, err)
	}
	return f, nil
}

func (m *Model) readDimension(dimension domain.Dimension) (f *field, err error) {
	if _, isGrain := period.ParseGrain(dimension.Name); isGrain {
		return nil, errors.New("its name is that of a period, which every metric with a time has already; choose another")
	}
	f = &field{name: dimension.Name}
	if f.table, err = m.table(dimension.Table); err != nil {
		return nil, err
	}
	if f.sql, err = m.parse(dimension.SQL, f.table); err != nil {
		return nil, fmt.Errorf("sql: %w", err)
	}
	if dimension.Via != "" {
		if f.via, err = m.hopAt(dimension.Via, f.table); err != nil {
			return nil, fmt.Errorf("via: %w", err)
		}
	}
	return f, nil
}

// field finds a field by what a query calls it.
func (c *compiler) field(name string) (*field, error) {
	name = strings.TrimSpace(name)
	isNamed := func(d domain.Dimension) bool { return strings.EqualFold(d.Name, name) }
	if i := slices.IndexFunc(c.dimensions, isNamed); i >= 0 {
		if !slices.ContainsFunc(c.used.Dimensions, isNamed) {
			c.used.Dimensions = append(c.used.Dimensions, c.dimensions[i])
		}
		return c.dimensionField(c.dimensions[i])
	}
	if strings.Contains(name, ".") {
		e, err := c.columnAt(name)
		if err != nil {
			return nil, err
		}
		ref := e.refs[0]
		return &field{name: domain.Identifier(ref.table.Name + "_" + ref.column.Name), table: ref.table, sql: e}, nil
	}
	known := cmp.Or(choices(name, c.dimensions, func(d domain.Dimension) string { return d.Name }), "none")
	return nil, fmt.Errorf(`there is no dimension %.80q; the dimensions are: %s. A field may also be a table.column. `+
		`For periods, "by" takes %s, and "from", "until" and "during" filter`,
		name, known, choices("", period.Grains(), func(g period.Grain) string { return string(g) }))
}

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
	write := func(field string) string { return strings.TrimSpace(field + " " + op + " " + value) }
	return condition{field: f, write: write, holdsOfNull: op == "IS NULL"}, nil
}

func (c *compiler) containing(f *field, value any) (condition, error) {
	value, err := c.scalar(value)
	if err != nil {
		return condition{}, fmt.Errorf("the filter on %s: %w", f.name, err)
	}
	text := c.parameter(f, fmt.Sprint(value))
	return condition{field: f, write: func(field string) string { return c.dialect.contains(field, text, f.is(textType)) }}, nil
}

// is reports whether the field is a column of such a type.
func (f *field) is(kind *regexp.Regexp) bool {
	column := f.sql.plainColumn()
	return column != nil && kind.MatchString(column.Type)
}

func (c *compiler) bindList(f *field, value any) (string, error) {
	list, isList := value.([]any)
	if texts, areTexts := value.([]string); areTexts {
		for _, text := range texts {
			list = append(list, text)
		}
	} else if !isList {
		list = []any{value}
	}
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
