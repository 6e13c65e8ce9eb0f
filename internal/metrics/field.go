package metrics

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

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

// is reports whether the field is a column of such a type.
func (f *field) is(kind *regexp.Regexp) bool {
	column := f.sql.plainColumn()
	return column != nil && kind.MatchString(column.Type)
}
