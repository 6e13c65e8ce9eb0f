package metrics

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/period"
)

// measure is one aggregate over one table, with all that the formulas around it add.
type measure struct {
	setting
	metric domain.Metric
	table  *table
	sql    expression

	// Set once it has a scan: its column there, and the SQL that fills it.
	column, aggregate string
}

// setting is what a formula passes on to its parts.
type setting struct {
	within  []string // the names of the metrics that lead here, the one that was asked for first
	filters []string
	window  window
	shift   period.Span // how much earlier than their period the rows lie

	keepNulls bool
}

// window is the stretch of time, up to the end of a period, whose rows count for that period.
type window struct {
	all    bool
	length period.Span
	toDate period.Grain
}

func parseWindow(text string) (window, error) {
	words := strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(text, "_", " "))), " ")
	unit, isToDate := strings.CutSuffix(words, " to date")
	if grain, known := period.ParseGrain(unit); known && isToDate {
		return window{toDate: grain}, nil
	}
	length, err := period.ParseSpan(text)
	if err != nil && words != "all" {
		return window{}, fmt.Errorf(`window must be "all", a length such as "3 months", or such as "year to date", not %.40q`, text)
	}
	return window{all: words == "all", length: length}, nil
}

// and adds a metric's own filter, window and offset.
func (s setting) and(metric domain.Metric) (next setting, err error) {
	s.within = append(slices.Clone(s.within), metric.Name)
	s.keepNulls = s.keepNulls || metric.KeepNulls
	if strings.TrimSpace(metric.Filter) != "" && !slices.Contains(s.filters, metric.Filter) {
		s.filters = append(slices.Clone(s.filters), metric.Filter)
	}
	if metric.Window != "" {
		if s.window != (window{}) {
			return s, errors.New("it has a window, so it cannot be part of a metric with another")
		}
		if s.window, err = parseWindow(metric.Window); err != nil {
			return s, err
		}
	}
	if metric.Offset != "" {
		offset, err := period.ParseSpan(metric.Offset)
		if err != nil {
			return s, fmt.Errorf("offset: %w", err)
		}
		s.shift = s.shift.Plus(offset)
	}
	return s, nil
}

// expander replaces metrics' names by formulas of measures.
type expander struct {
	model *Model
	seen  []domain.Metric
	count int
}

// maxParts bounds formulas of formulas, which can double at each level.
const maxParts = 1000

func (x *expander) metric(name string, around setting) (*term, error) {
	metric, err := x.model.metric(name)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(x.seen, metric) {
		x.seen = append(x.seen, metric)
	}
	expanded, err := x.expand(metric, around)
	if err != nil {
		return nil, fmt.Errorf("metric %q: %w", metric.Name, err)
	}
	return expanded, nil
}

func (x *expander) expand(metric domain.Metric, around setting) (*term, error) {
	if slices.Contains(around.within, metric.Name) {
		return nil, errors.New("its formula leads back to itself")
	}
	if x.count++; x.count > maxParts {
		return nil, fmt.Errorf("the formulas have more than %d parts", maxParts)
	}
	inner, err := around.and(metric)
	if err != nil {
		return nil, err
	}
	if metric.Formula == "" {
		part, err := x.model.measure(metric, inner)
		return &term{measure: part}, err
	}
	formula, err := parseFormula(metric.Formula)
	if err != nil {
		return nil, err
	}
	for _, leaf := range formula.leaves() {
		if leaf.name == "" {
			continue
		}
		part, err := x.metric(leaf.name, inner)
		if err != nil {
			return nil, err
		}
		*leaf = *part
	}
	if len(formula.measures()) == 0 {
		return nil, errors.New("its formula names no metric")
	}
	return formula, nil
}

func (m *Model) measure(metric domain.Metric, s setting) (part *measure, err error) {
	part = &measure{setting: s, metric: metric}
	if part.table, err = m.table(metric.Table); err != nil {
		return nil, err
	}
	if part.sql, err = m.parse(metric.SQL, part.table); err != nil {
		return nil, fmt.Errorf("sql: %w", err)
	}
	if metric.Balance != "" && s.window != (window{}) {
		return nil, errors.New("a balance cannot have a window")
	}
	return part, nil
}

// outline reduces an aggregate to its arithmetic: S for a sum or a count, D for one of distinct values, N for a number
// and ? for anything else. So sum(a) / 100.0 is S/N.
func outline(all tokens) string {
	var shape strings.Builder
	for i := 0; i < len(all); i++ {
		switch t := all[i]; {
		case t.is("sum", "count") && all.at(i+1).is("("):
			shape.WriteString(map[bool]string{false: "S", true: "D"}[all.at(i+2).is("DISTINCT")])
			i = all.closer(i + 1)
		case t.is("FILTER") && all.at(i+1).is("("):
			i = all.closer(i + 1)
		case t.is("::") && all.at(i+1).is("numeric", "decimal", "float", "float8", "double") && !all.at(i+2).is("("):
			i++
		case t.isNumber() && all.at(i-1).is("."), t.is("."):
		case t.isNumber():
			shape.WriteString("N")
		case t.is("+", "-", "*", "/"):
			shape.WriteString(t.text)
		default:
			shape.WriteString("?")
		}
	}
	return shape.String()
}

var totalOutline = regexp.MustCompile(`^-?(N\*)?[SD]([*/]N)*([+-](N\*)?[SD]([*/]N)*)*$`)

// isTotal reports whether an aggregate is made of sums and counts, so that over no rows it stands for zero.
func isTotal(all tokens) bool { return totalOutline.MatchString(outline(all)) }

// addsUp reports whether an aggregate over a set of rows is the sum of itself over the set's parts.
func addsUp(all tokens) bool { return isTotal(all) && !strings.Contains(outline(all), "D") }

func (m *measure) isCount() bool {
	return len(outline(m.sql.tokens)) == 1 && m.sql.tokens[0].is("count")
}
