package frame

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Builder collects a frame's values column by column. It is not safe for concurrent use, but its columns are independent.
type Builder struct {
	columns   []Column
	appenders []Appender
}

// NewBuilder starts an empty frame. A repeated name gets a suffix (count, count_2) and an empty one becomes column_N.
func NewBuilder(columns []Column) *Builder {
	b := &Builder{columns: uniqueNames(columns), appenders: make([]Appender, len(columns))}
	b.reset()
	return b
}

func (b *Builder) reset() {
	for i, c := range b.columns {
		b.appenders[i] = Appender{name: c.Name, vector: newVector(c.Type)}
		if !c.Type.known() {
			b.appenders[i].fail(fmt.Errorf("unknown type %q", c.Type))
		}
	}
}

// Column is the appender of column i. It stays valid for the builder's life.
func (b *Builder) Column(i int) *Appender { return &b.appenders[i] }

// appendRow gives one value to each column, as [Appender.Value] does, and returns [Builder.Err].
func (b *Builder) appendRow(values []any) error {
	if len(values) != len(b.appenders) {
		return fmt.Errorf("%d values for %d columns", len(values), len(b.appenders))
	}
	for i, value := range values {
		b.appenders[i].Value(value)
	}
	return b.Err()
}

// Err reports a value that a column could not take.
func (b *Builder) Err() error {
	for i := range b.appenders {
		if err := b.appenders[i].err; err != nil {
			return err
		}
	}
	return nil
}

// Bytes is the size of the values so far. It costs a few nanoseconds a column.
func (b *Builder) Bytes() int64 {
	var total int64
	for i := range b.appenders {
		total += b.appenders[i].size()
	}
	return total
}

// Grow makes room for a batch like this one, so that a run of batches is not copied as each grows.
func (b *Builder) Grow(like *Frame) {
	rows := min(like.rows, pagedGroups.rows, int(int64(like.rows)*batchBytes/max(like.Bytes(), 1)))
	for i, v := range like.vectors {
		a := &b.appenders[i]
		if a.expect(rows); a.offsets != nil {
			a.data = reserve(a.data, len(v.data)/max(like.rows, 1)*rows*9/8)
		}
	}
}

// Frame hands over the values and leaves the builder empty, ready for another batch.
func (b *Builder) Frame(truncated bool) (*Frame, error) {
	defer b.reset()
	if err := b.Err(); err != nil {
		return nil, err
	}
	f := &Frame{columns: slices.Clone(b.columns), vectors: make([]*vector, len(b.columns)), truncated: truncated}
	for i := range b.appenders {
		v := b.appenders[i].vector
		if i > 0 && v.length != f.rows {
			return nil, fmt.Errorf("column %q has %d values, and %q has %d", b.columns[i].Name, v.length, b.columns[0].Name, f.rows)
		}
		f.vectors[i], f.columns[i].Type, f.rows = &v, v.kind, v.length
	}
	return f, nil
}

// uniqueNames renames only repeats, and never to a name that another column brought.
func uniqueNames(columns []Column) []Column {
	named := make([]Column, len(columns))
	taken := make(map[string]bool, len(columns))
	for i, c := range columns {
		c.Name = strings.ToValidUTF8(c.Name, replacement)
		if c.Name == "" {
			c.Name = "column_" + strconv.Itoa(i+1)
		}
		named[i], taken[c.Name] = c, true
	}
	uses := make(map[string]int, len(columns))
	for i, c := range named {
		uses[c.Name]++
		if uses[c.Name] == 1 {
			continue
		}
		for taken[c.Name+"_"+strconv.Itoa(uses[c.Name])] {
			uses[c.Name]++
		}
		named[i].Name += "_" + strconv.Itoa(uses[c.Name])
		taken[named[i].Name] = true
	}
	return named
}
