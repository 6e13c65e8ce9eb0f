package metricstest

import (
	"fmt"
	"slices"

	"quern/internal/domain"
)

type field struct {
	table  *table
	column string
	filled bool // a null is "none"
}

type measure struct {
	table, dated *table
	aggregate    string
	filter       *comparison
	window       string
	offset       span
	balance      string
	byColour     bool
}

type formula struct{ left, op, right string }

type comparison struct {
	field field
	op    string
	value any
}

func (w *World) define() {
	var parts []domain.Metric
	for i := range 8 {
		name, m := fmt.Sprintf("m%d", i), w.newMeasure()
		metric := domain.Metric{
			Name: name, Table: m.table.name, SQL: m.aggregate, Time: m.dated.name + ".day", Window: m.window, Balance: m.balance,
		}
		if w.oneIn(6) {
			metric.Offset = pick(w, "1 month", "2 weeks")
			m.offset = offsets[metric.Offset]
		}
		if m.filter != nil {
			metric.Filter = fmt.Sprintf("%s.%s %s", m.filter.field.table.name, m.filter.field.column, m.filter.op)
			if m.filter.value != nil {
				metric.Filter += " " + literal(m.filter.value)
			}
		}
		if m.byColour {
			metric.BalanceBy = "colour"
		}
		if w.oneIn(4) { // The same metric, as a formula that passes its settings on.
			part := metric
			part.Name, part.Filter, part.Window, part.Offset, part.Hidden = name+"_part", "", "", "", true
			parts = append(parts, part)
			metric = domain.Metric{Name: name, Formula: part.Name, Filter: metric.Filter, Window: metric.Window, Offset: metric.Offset}
		}
		w.measures[name], w.Knowledge.Metrics = m, append(w.Knowledge.Metrics, metric)
	}
	for i := range 3 {
		name := fmt.Sprintf("f%d", i)
		f := formula{pick(w, w.Knowledge.Metrics...).Name, pick(w, "/", "/", "-", "*"), pick(w, w.Knowledge.Metrics[:8]...).Name}
		w.formulas[name] = f
		w.Knowledge.Metrics = append(w.Knowledge.Metrics, domain.Metric{Name: name, Formula: f.left + " " + f.op + " " + f.right})
	}
	w.offered, w.Knowledge.Metrics = w.Knowledge.Metrics, slices.Concat(w.Knowledge.Metrics, parts)
	for i, t := range w.tables {
		name := fmt.Sprintf("d%d", i)
		w.dimensions[name] = field{table: t, column: "colour", filled: true}
		w.Knowledge.Dimensions = append(w.Knowledge.Dimensions, domain.Dimension{Name: name, Table: t.name, SQL: "coalesce(colour, 'none')"})
	}
}

func (w *World) newMeasure() measure {
	m := measure{table: pick(w, w.tables...), aggregate: pick(w, "sum(amount)", "sum(amount)", "count(*)", "count(DISTINCT size)", "avg(1e0 * amount)", "max(amount)")}
	m.dated = m.table
	if i := slices.IndexFunc(w.links, func(l link) bool { return l.child == m.table && l.parent.keyed }); i >= 0 && w.oneIn(2) {
		m.dated = w.links[i].parent
	}
	if w.oneIn(3) {
		t := pick(w, w.tables...)
		m.filter = pick(w, &comparison{field{table: t, column: "size"}, ">", 0}, &comparison{field{table: t, column: "colour"}, "is null", nil})
	}
	switch w.random.IntN(8) {
	case 0, 1:
		m.window = pick(w, "all", "all", "1 month", "3 months", "10 days", "month to date", "fiscal_year to date")
	case 2:
		m.balance, m.byColour = pick(w, "last", "first"), w.oneIn(2)
	}
	return m
}
