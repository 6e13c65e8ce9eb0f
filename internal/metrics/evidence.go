package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
)

// Evidence is the one scan from which a change is explained.
type Evidence struct {
	Statement
	// Fields are those that it groups by, as the query or the knowledge names them.
	Fields []string
	// SumsOverTime says that the parts of some days add up to those of their period.
	SumsOverTime bool
}

// CompileEvidence is CompileParts with what tells a real change from chance, from the same scans. A part that is one sum
// or count also has PART_rows, and a sum PART_squares, the sum of its rows' squares. "last_day" is the date of the
// latest row. Each is left out where it has no meaning.
//
// Without "by", it groups by each dimension of which a row has one value.
func (m *Model) CompileEvidence(q domain.Query, options Options) (Evidence, error) {
	evidence, err := m.compileEvidence(q, options)
	_, err = repairable(evidence.Statement, err)
	return evidence, err
}

func (m *Model) compileEvidence(q domain.Query, options Options) (Evidence, error) {
	if len(q.By) == 0 && len(q.Metrics) == 1 {
		q.By = m.dividingDimensions(q.Metrics[0], options)
	}
	c := m.compiler(options)
	plain, err := c.compileParts(q)
	switch {
	case err != nil:
		return Evidence{}, err
	case !plain.Period.IsBounded():
		return Evidence{}, errors.New(`a change needs a period: give "during", or "from" and "until"`)
	case slices.ContainsFunc(c.outputs, func(o output) bool { return !o.term.isSumOf(isTotal) }):
		return Evidence{}, fmt.Errorf("the change of %s cannot be divided among segments: only that of a sum, a count, an average or a ratio of those can",
			q.Metrics[0])
	case len(q.By) == 0:
		return Evidence{}, fmt.Errorf(`%s has no dimension to search: declare some, or list columns as table.column in "by"`, q.Metrics[0])
	case len(plain.Overlapping) > 0:
		return Evidence{}, fmt.Errorf(`a row of %s can have several values of %s, so those segments would not add up; leave it out of "by"`,
			q.Metrics[0], plain.Overlapping[0])
	}
	parts := c.outputs
	evidence := Evidence{Fields: q.By, SumsOverTime: plain.Additive && !slices.ContainsFunc(parts, spansPeriods)}
	c = m.compiler(options)
	if err := c.read(q); err != nil {
		return Evidence{}, err
	}
	c.outputWithEvidence(parts)
	evidence.Statement, err = c.statement(q)
	evidence.Additive, evidence.Definitions = plain.Additive, plain.Definitions
	return evidence, err
}

// dividingDimensions are those that put each of a metric's rows in one group.
func (m *Model) dividingDimensions(metric string, options Options) (names []string) {
	for _, dimension := range m.DimensionsOf(metric) {
		trial, err := m.compiler(options).compile(domain.Query{Metrics: []string{metric}, By: []string{dimension.Name}, During: "today"})
		if err == nil && len(trial.Overlapping) == 0 && trial.Columns[0].Role == FieldRole && len(names) < maxGroups {
			names = append(names, dimension.Name)
		}
	}
	return names
}

func spansPeriods(o output) bool {
	return slices.ContainsFunc(o.term.measures(), func(m *measure) bool { return m.window != (window{}) || m.metric.Balance != "" })
}

func (c *compiler) outputWithEvidence(parts []output) {
	c.outputs = slices.Clone(parts)
	// parts[0] is the numerator in the query's own period, where only an offset shifts it.
	hasOffset := !parts[0].term.measures()[0].shift.IsZero()
	// The latest rows of a ratio are those of its denominator, as a rare event may be missing for days.
	dated := strings.TrimSuffix(parts[len(parts)-1].Name, "_before")
	for _, part := range parts {
		name, suffix := part.Name, ""
		if part.Role == BeforeRole {
			name, suffix = strings.TrimSuffix(name, "_before"), "_before"
		}
		if only := part.term.measure; only != nil {
			rows, squares := c.rowsAndSquares(only.sql.tokens)
			c.outputBeside(only, name+"_rows"+suffix, rows)
			c.outputBeside(only, name+"_squares"+suffix, squares)
		}
		if first := part.term.measures()[0]; name == dated && first.window == (window{}) && !hasOffset {
			c.outputBeside(first, "last_day"+suffix, c.lastDay(first))
		}
	}
}

// rowsAndSquares keeps what follows the call, such as FILTER.
func (c *compiler) rowsAndSquares(aggregate tokens) (rows, squares string) {
	switch shape := outline(aggregate); {
	case len(shape) == 1 && aggregate[0].is("count"):
		return aggregate.String(), ""
	case shape != "S":
		return "", ""
	}
	end := aggregate.closer(1)
	value, rest, wide := aggregate[2:end].String(), aggregate[end+1:].String(), "double"
	if c.dialect == postgres {
		wide = "float8"
	}
	return "count(" + value + ") " + rest, "sum(power(CAST(" + value + " AS " + wide + "), 2)) " + rest
}

func (c *compiler) lastDay(of *measure) string {
	moment, err := c.parse(of.metric.Time, of.table)
	if err != nil {
		return ""
	}
	return asDate(c.dialect.inSessionZone("max("+of.metric.Time+")", moment.plainColumn()))
}

// outputBeside adds another aggregate over a measure's rows, unless that is empty.
func (c *compiler) outputBeside(of *measure, name, aggregate string) {
	sql, err := c.parse(aggregate, of.table)
	if err != nil {
		return
	}
	beside := *of
	beside.sql = sql
	c.outputs = append(c.outputs, output{Column{Name: name, Role: MetricRole}, &term{measure: &beside}})
}
