package causes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/metrics"
	"quern/internal/period"
)

// The verdicts on a change.
const (
	inSegments   = "segments"
	spreadEvenly = "even"
	withinUsual  = "usual"
	emptyPeriod  = "empty" // one of the periods has no rows
)

// BytesPerRow is about what the search holds for each row of its scan, beside the table.
const BytesPerRow = 600

// Source is a database with its metrics.
type Source struct {
	Model   *metrics.Model
	Options metrics.Options
	// Query runs a statement, and lends use its table.
	Query func(ctx context.Context, statement metrics.Statement, use func(*frame.Frame) error) error
}

// Explanation is where a change lies. It holds no table.
type Explanation struct {
	// Scan is the statement whose rows were searched.
	Scan metrics.Evidence

	query   domain.Query // the metric, its period and its filters, with no groups
	filters string       // in words
	verdict string
	rows    []row // the causes, largest first, and then the rest
	whole   line
	isRatio bool
	// The metric's figures are of this type, with so many decimals.
	figures frame.Type
	places  int

	emptyPeriod  string    // the name of one that has no rows
	unfinishedAt time.Time // the last day that counts, if the period is not whole
	beforeSoFar  *big.Rat  // the metric over as many days of the earlier period
	usual        *band     // nil if too few periods came before
}

type row struct {
	line
	segment any // JSON, or nil for the rest
	label   string
	filters []domain.Condition
	// isPartial says that some of the segment's cells count for another cause.
	isPartial bool
}

func (e *Explanation) causes() []row { return e.rows[:len(e.rows)-1] }
func (e *Explanation) rest() *row    { return &e.rows[len(e.rows)-1] }

// Explain searches the change of a query's one metric. It takes one scan, and then small queries only where the finding
// calls for them. An error that is not the source's own quotes no stored value.
func Explain(ctx context.Context, source Source, q domain.Query) (*Explanation, error) {
	if err := checkView(q.View); err != nil {
		return nil, err
	}
	e := &Explanation{query: Question(q), filters: filtersInWords(q.Where, source.Options.Params)}
	fields := e.query.By
	e.query.By = nil
	if err := e.scan(ctx, source, fields); err != nil {
		return nil, err
	}
	if !e.Scan.Additive {
		if err := e.recount(ctx, source); err != nil {
			return nil, err
		}
	}
	e.settle()
	switch {
	case e.verdict == emptyPeriod:
	case !e.unfinishedAt.IsZero():
		return e, e.measureBeforeSoFar(ctx, source)
	case e.verdict != inSegments:
		return e, e.judgeByHistory(ctx, source)
	}
	return e, nil
}

// Question keeps of a query what an explanation depends on, so that a chart's own query can be asked as it is.
func Question(q domain.Query) domain.Query {
	q.By = slices.DeleteFunc(slices.Clone(q.By), func(field string) bool {
		_, isPeriod := period.ParseGrain(field)
		return isPeriod
	})
	q.Compare, q.Order, q.Limit, q.View = cmp.Or(q.Compare, period.PreviousPeriod), nil, 0, ""
	return q
}

var errTooFine = fault.New(fault.RowLimit, `the fields have more combinations of values than the row limit allows; list fewer in "by"`)

// scan leaves out the widest of the dimensions while there are too many rows, unless the fields were chosen.
func (e *Explanation) scan(ctx context.Context, source Source, chosen []string) (err error) {
	q := e.query
	q.By = chosen
	for {
		if e.Scan, err = source.Model.CompileEvidence(q, source.Options); err != nil {
			return err
		}
		err = source.Query(ctx, e.Scan.Statement, func(table *frame.Frame) error {
			s := scan{table, e.Scan.Fields}
			if !table.Truncated() {
				return e.search(ctx, s, source.Options.Calendar.Today)
			}
			widest := s.widestField()
			q.By = slices.Delete(slices.Clone(s.fields), widest, widest+1)
			return errTooFine
		})
		if !errors.Is(err, errTooFine) || len(chosen) > 0 || len(q.By) == 0 {
			return err
		}
	}
}

func (e *Explanation) search(ctx context.Context, s scan, today time.Time) error {
	c, examples, err := s.read()
	if err != nil {
		return fault.From(err, fault.SQLError)
	}
	var found finding
	switch {
	case !s.hasRows(""):
		e.verdict, e.emptyPeriod = emptyPeriod, nameOf(e.Scan.Period)
	case !s.hasRows("_before"):
		e.verdict, e.emptyPeriod = emptyPeriod, nameOf(e.Scan.Before)
	default:
		found = c.find(ctx)
		e.verdict = found.verdict()
	}
	for _, cause := range found.causes {
		e.rows = append(e.rows, s.describe(cause, examples))
	}
	e.rows = append(e.rows, row{label: "All segments"})
	if len(found.causes) > 0 {
		e.rest().label = "Everything else"
	}
	lines, places := addUp(s.table, e.assign(c, found.causes), len(e.rows))
	for i := range e.rows {
		e.rows[i].line = lines[i]
	}
	e.whole, e.places, e.isRatio = lines[len(e.rows)], places, c.isRatio
	e.figures = s.table.Columns()[s.table.Index("numerator")].Type
	if c.isRatio || !e.figures.Numeric() {
		e.figures = frame.Float
	}
	e.unfinishedAt = s.unfinishedAt(e.Scan.Period, e.Scan.Before, today, c.rowsAfter())
	return ctx.Err()
}

func (f finding) verdict() string {
	switch {
	case len(f.causes) > 0:
		return inSegments
	case f.isChance:
		return withinUsual
	}
	return spreadEvenly
}

// assign gives each cell to the first cause that holds of it, or to the rest. A label says so if that cost its cause a cell.
func (e *Explanation) assign(c cube, causes []segment) (owners []int) {
	owners = slices.Repeat([]int{len(causes)}, len(c.cells))
	for i, one := range c.cells {
		for j, cause := range causes {
			switch {
			case !cause.holds(one.values):
			case owners[i] > j:
				owners[i] = j
			case !e.rows[j].isPartial:
				e.rows[j].isPartial, e.rows[j].label = true, e.rows[j].label+" (the remainder)"
			}
		}
	}
	return owners
}

// recount asks the database for the whole and for each cause, as a count of distinct values is less than that of its cells
// together. The rest is what the causes leave of the whole. A filter cannot take a part of a segment, so such a cause is dropped.
func (e *Explanation) recount(ctx context.Context, source Source) (err error) {
	if e.whole, err = source.measure(ctx, e.query); err != nil {
		return err
	}
	e.rows = slices.DeleteFunc(e.rows, func(r row) bool { return r.isPartial })
	e.rest().line = e.whole
	if len(e.causes()) > 0 {
		e.rest().label = "What is left of the whole"
	}
	for i, cause := range e.causes() {
		q := e.query
		q.Where = slices.Concat(q.Where, cause.filters)
		if e.rows[i].line, err = source.measure(ctx, q); err != nil {
			return err
		}
		e.rest().line = e.rest().without(e.rows[i].line)
	}
	return nil
}

// measure gives the parts of a query with no groups.
func (s Source) measure(ctx context.Context, q domain.Query) (measured line, err error) {
	statement, err := s.Model.CompileParts(q, s.Options)
	if err != nil { // Its message could quote a segment's value.
		return line{}, fault.New(fault.SQLError, `a segment that stands out cannot be used as a filter; list other fields in "by"`)
	}
	err = s.Query(ctx, statement, func(table *frame.Frame) error {
		lines, _ := addUp(table, make([]int, table.NumRows()), 1)
		measured = lines[0]
		return nil
	})
	return measured, err
}

func filtersInWords(filters []domain.Condition, params map[string]any) string {
	verbs := map[string]string{"=": "is", "!=": "is not", "in": "is one of", "not in": "is none of", "is null": "is missing", "is not null": "is given"}
	var all []string
	for _, filter := range filters {
		list, isList := filter.Value.([]any)
		if !isList && filter.Value != nil {
			list = []any{filter.Value}
		}
		var values []string
		for _, value := range list {
			if name, isParameter := domain.ParameterIn(value); isParameter {
				value = params[name]
			}
			if value != nil {
				values = append(values, fmt.Sprint(value))
			}
		}
		if len(values) > 0 || len(list) == 0 { // A filter whose parameter is null is left out.
			all = append(all, strings.TrimSpace(inWords(filter.Field)+" "+cmp.Or(verbs[filter.Op], filter.Op)+" "+strings.Join(values, ", ")))
		}
	}
	return strings.Join(all, " and ")
}

// Verdict says in a sentence what was found. It quotes no stored value.
func (e *Explanation) Verdict() string {
	return map[string]string{
		inSegments:   "The segments listed moved unlike the rest. That is where the change lies, not what caused it.",
		spreadEvenly: "The change is spread evenly: no segment stands out.",
		withinUsual:  "The change is within the usual variation, and no segment stands out.",
		emptyPeriod:  "One of the two periods has no rows, so there is nothing to compare.",
	}[e.verdict]
}
