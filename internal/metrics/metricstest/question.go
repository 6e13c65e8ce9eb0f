package metricstest

import (
	"slices"
	"strings"
	"time"

	"quern/internal/domain"
)

// question is a query, with its fields as the evaluator needs them.
type question struct {
	domain.Query
	by          []field // a period has the zero field
	grain       string
	where       []comparison
	from, until time.Time
}

func (w *World) newField() (string, field) {
	if w.oneIn(3) {
		name := pick(w, w.Knowledge.Dimensions...).Name
		return name, w.dimensions[name]
	}
	f := field{table: pick(w, w.tables...), column: pick(w, "colour", "size")}
	return f.table.name + "." + f.column, f
}

func (w *World) newQuestion() (q question) {
	for range 1 + w.random.IntN(3) {
		if name := pick(w, w.offered...).Name; !slices.Contains(q.Metrics, name) {
			q.Metrics = append(q.Metrics, name)
		}
	}
	for range w.random.IntN(3) {
		if name, f := w.newField(); !slices.Contains(q.By, name) {
			q.By, q.by = append(q.By, name), append(q.by, f)
		}
	}
	if w.oneIn(2) {
		at := w.random.IntN(len(q.By) + 1)
		q.grain = pick(w, "day", "week", "month", "month", "quarter", "year", "fiscal_quarter", "fiscal_year")
		q.By, q.by = slices.Insert(q.By, at, q.grain), slices.Insert(q.by, at, field{})
	}
	for range pick(w, 0, 0, 0, 1, 1, 2) {
		name, f := w.newField()
		c := comparison{f, pick(w, "=", "!=", "<", "<=", ">", ">=", "in", "not in", "contains", "is null", "is null", "is not null"), 1}
		if f.column == "colour" {
			c.value = "b"
		}
		q.where, q.Where = append(q.where, c), append(q.Where, domain.Condition{Field: name, Op: c.op, Value: c.value})
	}
	if w.oneIn(8) {
		t, day := pick(w, w.tables...), pick(w, days...)
		c := comparison{field{table: t, column: "day"}, pick(w, "!=", "<", "<=", ">", ">=", "not in"), day}
		q.where, q.Where = append(q.where, c), append(q.Where, domain.Condition{Field: t.name + ".day", Op: c.op, Value: day})
	}
	// Fractions that tie here might not on an engine.
	if m, isMeasure := w.measures[q.Metrics[0]]; isMeasure && !strings.HasPrefix(m.aggregate, "avg") && w.oneIn(3) {
		q.Order, q.Limit = []string{pick(w, "", "-") + q.Metrics[0]}, pick(w, 0, 1, 3)
	}
	w.choosePeriod(&q)
	return q
}

func (w *World) choosePeriod(q *question) {
	shifts := slices.ContainsFunc(q.Metrics, w.hasOffset)
	if w.oneIn(2) {
		q.From = pick(w, days[:8]...)
		q.from = date(q.From)
	}
	if w.oneIn(2) || shifts && q.grain == "" {
		q.Until = pick(w, days[8:]...)
		q.until = date(q.Until)
	}
	if (q.grain != "" || q.From != "" && q.Until != "") && w.oneIn(2) {
		q.Compare = pick(w, "previous_period", "previous_year")
	}
}

func (w *World) hasOffset(metric string) bool {
	if f, isFormula := w.formulas[metric]; isFormula {
		return w.hasOffset(f.left) || w.hasOffset(f.right)
	}
	return w.measures[metric].offset != span{}
}
