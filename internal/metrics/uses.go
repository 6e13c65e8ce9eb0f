package metrics

import (
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/period"
	"quern/sqlstep"
)

func isCalled(name string) func(string) bool {
	return func(other string) bool { return strings.EqualFold(strings.TrimSpace(name), strings.TrimSpace(other)) }
}

// Uses gives the definitions that a query rests on: its own first, then the parts of formulas. It needs no catalog, and
// passes over unknown names.
func Uses(knowledge domain.Knowledge, q domain.Query) (used domain.Definitions) {
	for names := slices.Clone(q.Metrics); len(names) > 0; names = names[1:] {
		i := slices.IndexFunc(knowledge.Metrics, func(m domain.Metric) bool { return domain.IsCompiled(m) && isCalled(m.Name)(names[0]) })
		if i >= 0 && !slices.Contains(used.Metrics, knowledge.Metrics[i]) {
			used.Metrics = append(used.Metrics, knowledge.Metrics[i])
			names = append(names, formulaToken.FindAllString(knowledge.Metrics[i].Formula, -1)...)
		}
	}
	for _, dimension := range knowledge.Dimensions {
		if slices.ContainsFunc(domain.FieldsOf(q), isCalled(dimension.Name)) {
			used.Dimensions = append(used.Dimensions, dimension)
		}
	}
	return used
}

// IsTotal reports whether a metric is made of sums and counts, so that it is zero in a period with no rows. An average, a
// ratio or a balance has no value there.
func IsTotal(definitions []domain.Metric, name string) bool {
	parts := Uses(domain.Knowledge{Metrics: definitions}, domain.Query{Metrics: []string{name}}).Metrics
	return len(parts) > 0 && !slices.ContainsFunc(parts, func(part domain.Metric) bool { return !keepsZero(part) })
}

// keepsZero takes a formula's parts for totals.
func keepsZero(metric domain.Metric) bool {
	if metric.Formula == "" {
		return metric.Balance == "" && isTotal(postgres.tokens(metric.SQL))
	}
	formula, err := parseFormula(metric.Formula)
	if err != nil {
		return false
	}
	for _, leaf := range formula.leaves() {
		if leaf.name != "" {
			leaf.measure = &measure{}
		}
	}
	return formula.isSumOf(func(tokens) bool { return true })
}

// Unknown lists what a query names and the knowledge does not define, each as: metric "revenue".
func Unknown(knowledge domain.Knowledge, q domain.Query) (unknown []string) {
	for _, name := range q.Metrics {
		if len(Uses(knowledge, domain.Query{Metrics: []string{name}}).Metrics) == 0 {
			unknown = append(unknown, fmt.Sprintf("metric %.80q", name))
		}
	}
	for _, name := range domain.FieldsOf(q) {
		_, isGrain := period.ParseGrain(name)
		if !isGrain && !strings.Contains(name, ".") && len(Uses(knowledge, domain.Query{By: []string{name}}).Dimensions) == 0 {
			unknown = append(unknown, fmt.Sprintf("dimension %.80q", name))
		}
	}
	return unknown
}

// Tables lists the tables that a query reads, by their bare names, whatever its parameters are. It is empty if the
// query does not compile.
func (m *Model) Tables(q domain.Query) []string {
	outline := domain.Query{Metrics: q.Metrics}
	for _, field := range domain.FieldsOf(q) {
		if _, isGrain := period.ParseGrain(field); !isGrain {
			outline.Where = append(outline.Where, domain.Condition{Field: field, Op: "is null"})
		}
	}
	if !slices.ContainsFunc(q.Metrics, func(name string) bool { return !m.HasTime(name) }) {
		outline.During = "2000" // Any period brings in the tables of the metrics' times.
	}
	statement, _ := m.Compile(outline, Options{})
	return sqlstep.TablesNamed(string(m.dialect), statement.SQL)
}
