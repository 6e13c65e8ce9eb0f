package metricstest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
)

// joined is one row of each table, or nil where there is no partner.
type joined map[*table]row

// joinAll is the left join of all tables, for one row. It never goes back along the link that it came by.
func (w *World) joinAll(t *table, r row, cameBy link) []joined {
	all := []joined{{t: r}}
	for _, l := range w.links {
		if l == cameBy || l.child != t && l.parent != t {
			continue
		}
		other := map[*table]*table{l.child: l.parent, l.parent: l.child}[t]
		var partners []joined
		for _, candidate := range other.rows {
			if pair := (joined{t: r, other: candidate}); l.holds(pair[l.child], pair[l.parent]) {
				partners = append(partners, w.joinAll(other, candidate, l)...)
			}
		}
		if partners == nil {
			continue
		}
		var product []joined
		for _, left := range all {
			for _, right := range partners {
				both := maps.Clone(left)
				maps.Copy(both, right)
				product = append(product, both)
			}
		}
		all = product
	}
	return all
}

func (l link) holds(child, parent row) bool {
	size, _ := child["size"].(int)
	return child[l.column] == parent["id"] && (!l.choosy || size > 0)
}

func (f field) of(rows joined) any {
	if r := rows[f.table]; r == nil || r[f.column] != nil || !f.filled {
		return r[f.column]
	}
	return "none"
}

func (c comparison) holds(rows joined) bool {
	value := c.field.of(rows)
	if value == nil {
		return c.op == "is null"
	}
	order := strings.Compare(cellText(value), cellText(c.value))
	return map[string]bool{
		"=": order == 0, "in": order == 0, "contains": order == 0, "!=": order != 0, "not in": order != 0,
		"<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0, "is not null": true,
	}[c.op]
}

// null sorts after every value, as it must in a result.
const null = "~"

func cellText(value any) string {
	switch value := value.(type) {
	case nil:
		return null
	case time.Time:
		return value.Format(time.DateOnly)
	}
	return fmt.Sprint(value)
}

// members lists the rows that count for each group of a measure. A group is its cells, joined by spaces.
func (w *World) members(m measure, q question, shift span) map[string][]row {
	shift = span{shift.months + m.offset.months, shift.days + m.offset.days}
	clock := clock{question: q, measure: m, shift: shift, fiscalStart: time.Month(w.Knowledge.FiscalYearStart)}
	for _, r := range m.table.rows {
		moment, _ := w.joinAll(m.table, r, link{})[0][m.dated]["day"].(time.Time)
		clock.moments, clock.days = append(clock.moments, moment), append(clock.days, moment.Truncate(24*time.Hour))
	}
	members := map[string][]row{}
	for i, r := range m.table.rows {
		all := w.joinAll(m.table, r, link{})
		if m.filter != nil && !slices.ContainsFunc(all, m.filter.holds) {
			continue
		}
		periods, groups := clock.periodsOf(i), map[string]bool{}
		for _, rows := range all {
			if slices.ContainsFunc(q.where, func(c comparison) bool { return !c.holds(rows) }) {
				continue
			}
			for _, period := range periods {
				groups[q.groupOf(rows, period)] = true
			}
		}
		for group := range groups {
			members[group] = append(members[group], r)
		}
	}
	return members
}

func (q question) groupOf(rows joined, period string) string {
	cells := make([]string, len(q.by))
	for i, f := range q.by {
		cells[i] = period
		if f.table != nil {
			cells[i] = cellText(f.of(rows))
		}
	}
	return strings.Join(cells, " ")
}

func aggregate(sql string, rows []row) *float64 {
	var amounts []float64
	sum, sizes := 0.0, map[any]bool{}
	for _, r := range rows {
		if amount, ok := r["amount"].(int); ok {
			amounts, sum = append(amounts, float64(amount)), sum+float64(amount)
		}
		sizes[r["size"]] = true
	}
	delete(sizes, nil)
	switch {
	case sql == "count(*)":
		return new(float64(len(rows)))
	case sql == "count(DISTINCT size)":
		return new(float64(len(sizes)))
	case amounts == nil:
		return nil
	case sql == "sum(amount)":
		return &sum
	case sql == "max(amount)":
		return new(slices.Max(amounts))
	}
	return new(sum / float64(len(amounts)))
}

// column is a metric's value in any group. It adds the groups that the metric has to those given.
func (w *World) column(name string, q question, shift span, isOperand bool, groups map[string]bool) func(group string) *float64 {
	f, isFormula := w.formulas[name]
	if !isFormula {
		m := w.measures[name]
		members := w.members(m, q, shift)
		for group := range members {
			groups[group] = true
		}
		return func(group string) *float64 {
			if value := aggregate(m.aggregate, members[group]); value != nil || !isOperand || m.aggregate != "sum(amount)" {
				return value
			}
			return new(0.0)
		}
	}
	left, right := w.column(f.left, q, shift, true, groups), w.column(f.right, q, shift, true, groups)
	return func(group string) *float64 {
		a, b := left(group), right(group)
		if a == nil || b == nil || f.op == "/" && *b == 0 {
			return nil
		}
		return new(map[string]float64{"/": *a / *b, "-": *a - *b, "*": *a * *b}[f.op])
	}
}

// evaluate gives a result's rows as text, in order.
func (w *World) evaluate(q question) (lines []string) {
	groups := map[string]bool{}
	if len(q.by) == 0 {
		groups[""] = true
	}
	var columns []func(string) *float64
	for _, name := range q.Metrics {
		columns = append(columns, w.column(name, q, span{}, false, groups))
		if q.Compare != "" {
			columns = append(columns, w.column(name, q, q.distance(), false, groups))
		}
	}
	for _, group := range q.arrange(slices.Sorted(maps.Keys(groups)), columns[0]) {
		line := group
		for _, column := range columns {
			line += " " + figureText(column(group))
		}
		lines = append(lines, line)
	}
	return lines
}

// arrange applies an order by the first metric, with nulls last, and the limit.
func (q question) arrange(groups []string, first func(group string) *float64) []string {
	if len(q.Order) == 0 {
		return groups
	}
	rank := func(group string) float64 {
		switch value := first(group); {
		case value == nil:
			return math.Inf(1)
		case strings.HasPrefix(q.Order[0], "-"):
			return -*value
		default:
			return *value
		}
	}
	slices.SortStableFunc(groups, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return groups[:min(len(groups), cmp.Or(q.Limit, len(groups)))]
}

// figureText keeps enough digits to tell a wrong figure, and too few to tell how an engine rounds.
func figureText(value *float64) string {
	if value == nil {
		return null
	}
	return fmt.Sprintf("%.4f", *value+0.0000123)
}
