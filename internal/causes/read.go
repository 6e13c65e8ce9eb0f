package causes

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"quern/frame"
	"quern/internal/domain"
)

// scan is the result of metrics.CompileEvidence.
type scan struct {
	table *frame.Frame
	// fields name the table's first columns, as the query does.
	fields []string
}

// read gives the cube, with a cell for each row, and for each value of each field a row that has it.
func (s scan) read() (c cube, examples [][]int, err error) {
	count, width := s.table.NumRows(), len(s.fields)
	c = cube{cells: make([]cell, count), isRatio: s.table.Index("denominator") >= 0}
	values := make([]int32, count*width)
	for row := range c.cells {
		c.cells[row].values = values[row*width : (row+1)*width]
	}
	for field := range s.fields {
		rows := s.numberValues(field, c.cells)
		examples, c.sizes = append(examples, rows), append(c.sizes, len(rows))
	}
	return c, examples, errors.Join(
		s.readPart("numerator", "", c.cells, func(c *cell) *part { return &c.numerator.after }),
		s.readPart("numerator", "_before", c.cells, func(c *cell) *part { return &c.numerator.before }),
		s.readPart("denominator", "", c.cells, func(c *cell) *part { return &c.denominator.after }),
		s.readPart("denominator", "_before", c.cells, func(c *cell) *part { return &c.denominator.before }),
	)
}

// numberValues counts from 1, as 0 is for the others. A null is a value like any other, and not the empty text.
func (s scan) numberValues(field int, cells []cell) (examples []int) {
	type value struct {
		text   string
		isNull bool
	}
	numbers := map[value]int32{}
	examples = []int{-1}
	for row := range cells {
		key := value{s.table.Text(row, field), s.table.IsNull(row, field)}
		number := numbers[key]
		if number == others {
			number, examples = int32(len(examples)), append(examples, row)
			numbers[key] = number
		}
		cells[row].values[field] = number
	}
	return examples
}

func (s scan) readPart(name, suffix string, cells []cell, of func(*cell) *part) error {
	total, rows, squares := s.table.Index(name+suffix), s.table.Index(name+"_rows"+suffix), s.table.Index(name+"_squares"+suffix)
	if total < 0 {
		return nil
	}
	if squares < 0 {
		squares = rows // Each row of a count is 1.
	}
	for row := range cells {
		p := of(&cells[row])
		number, isNumber := s.table.Float(row, total)
		if !isNumber && !s.table.IsNull(row, total) || math.IsNaN(number) || math.IsInf(number, 0) {
			return fmt.Errorf("the metric's %s is not always a finite number", name)
		}
		p.total = number
		if rows >= 0 {
			p.rows, _ = s.table.Float(row, rows)
			p.squares, _ = s.table.Float(row, squares)
		}
	}
	return nil
}

// hasValues reports whether any cell has a value in a column, if there is one. A count of zero is none.
func (s scan) hasValues(name string) bool {
	column := s.table.Index(name)
	for row := 0; column >= 0 && row < s.table.NumRows(); row++ {
		if number, isNumber := s.table.Float(row, column); !s.table.IsNull(row, column) && (!isNumber || number != 0) {
			return true
		}
	}
	return false
}

// hasRows reports whether the period with that suffix has any.
func (s scan) hasRows(suffix string) bool {
	if s.table.Index("denominator") >= 0 {
		return s.hasValues("denominator" + suffix)
	}
	return s.hasValues("numerator"+suffix) || s.hasValues("numerator_rows"+suffix)
}

// describe gives a segment as JSON, in words and as filters. examples has a row for each value of each field.
func (s scan) describe(of segment, examples [][]int) (described row) {
	const labelRunes = 60
	values := map[string]any{}
	var words []string
	for _, c := range of {
		field, example := s.fields[c.field], examples[c.field][c.value]
		values[field] = s.table.Value(example, c.field)
		text := s.table.Text(example, c.field)
		filter := domain.Condition{Field: field, Op: "=", Value: values[field]}
		switch short := fmt.Sprintf("%.*s", labelRunes, text); {
		case values[field] == nil:
			text, filter.Op = "(none)", "is null"
		case text == "":
			text = "(empty)"
		case short != text:
			text = short + "…"
		}
		words, described.filters = append(words, inWords(field)+": "+text), append(described.filters, filter)
	}
	text, _ := json.Marshal(values) // A frame's values are all fit for JSON.
	described.segment, described.label = json.RawMessage(text), strings.Join(words, ", ")
	return described
}

var separators = strings.NewReplacer("_", " ", ".", " ")

func inWords(name string) string { return separators.Replace(name) }

// widestField is the one with the most values.
func (s scan) widestField() (widest int) {
	most := 0
	for field := range s.fields {
		values := map[string]bool{}
		for row := range s.table.NumRows() {
			values[s.table.Text(row, field)] = true
		}
		if len(values) > most {
			widest, most = field, len(values)
		}
	}
	return widest
}
