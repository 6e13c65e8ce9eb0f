package metrics

import (
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/locale"
	"quern/internal/period"
	"quern/sqlstep"
)

// Trial is a statement that tests a definition. It must run, and give so many Rows.
type Trial struct {
	What      string // such as: metric "revenue"
	SQL       string
	Rows      int
	Otherwise string // what another number of rows means
}

// assume notes each join below a node that only a declaration says is to one row.
func (c *compiler) assume(above *node) {
	for _, n := range above.children {
		c.assume(n)
		if n.hop.enforced[n.hop.to] {
			continue
		}
		if trial := n.hop.trial(); !slices.Contains(c.assumptions, trial) {
			c.assumptions = append(c.assumptions, trial)
		}
	}
}

// trial tests that a hop leads to at most one row.
func (h hop) trial() Trial {
	origin, target := h.origin(), h.target()
	if h.on == nil || h.covers(h.to, target.key) {
		return keyTrial(target, h.equal[h.to])
	}
	joined := fmt.Sprintf("SELECT count(*) AS n FROM %s AS a LEFT JOIN %s AS b ON %s", origin.SQLName, target.SQLName, h.condition("a", "b"))
	return Trial{
		What: "the join to " + target.SQLName,
		SQL: strings.ReplaceAll(fmt.Sprintf("SELECT 1 FROM (%s) AS joined, (SELECT count(*) AS n FROM %s) AS alone WHERE joined.n > alone.n",
			joined, origin.SQLName), lineBreak, "\n"),
		Otherwise: fmt.Sprintf("The knowledge declares that a row of %s has at most one row of %s, but some have several, so they were counted "+
			"more than once. Mend the join's condition, or remove the cardinality that says so.", origin.SQLName, target.SQLName),
	}
}

// keyTrial tests that no two rows of a table agree in some columns.
func keyTrial(t *table, key []*sqlstep.Column) Trial {
	var columns, present []string
	for _, column := range key {
		columns, present = append(columns, column.SQLName), append(present, column.SQLName+" IS NOT NULL")
	}
	list := strings.Join(columns, ", ")
	return Trial{
		What: "the key of " + t.SQLName,
		SQL:  fmt.Sprintf("SELECT 1 FROM %s%s\nGROUP BY %s HAVING count(*) > 1 LIMIT 1", t.SQLName, where(present), list),
		Otherwise: fmt.Sprintf("The knowledge declares that %s has one row for each %s, but it has several for some, so rows were counted more than once. "+
			"Remove the repeats, or the primary_key or cardinality that says so.", t.SQLName, list),
	}
}

// Trials gives a Trial that reads no rows for each definition that compiles, and an error for each of the others.
func (m *Model) Trials(calendar period.Calendar) (trials []Trial, problems []error) {
	add := func(trial Trial, err error) {
		if err != nil {
			problems = append(problems, err)
			return
		}
		trials = append(trials, trial)
	}
	for _, metric := range m.metrics {
		add(m.MetricTrial(metric.Name, calendar))
	}
	for _, dimension := range m.dimensions {
		add(m.DimensionTrial(dimension))
	}
	for _, note := range m.keys {
		if _, _, err := m.declaredKey(note); err != nil {
			problems = append(problems, fmt.Errorf("the primary_key of %.80s: %w", note.Name, err))
		}
	}
	return trials, problems
}

// MetricTrial is the Trial of one metric.
func (m *Model) MetricTrial(name string, calendar period.Calendar) (Trial, error) {
	q := domain.Query{Metrics: []string{name}}
	if m.HasTime(name) {
		q.During = "today"
	}
	c := m.compiler(Options{Calendar: calendar})
	c.noRows = true
	statement, err := c.compile(q)
	if err != nil {
		return Trial{}, err
	}
	what := fmt.Sprintf("metric %q", name)
	if format := statement.Columns[0].Format; format != "" {
		if _, err := locale.ParseFormat(format); err != nil {
			return Trial{}, fmt.Errorf("%s: format: %w", what, err)
		}
	}
	return Trial{What: what, SQL: statement.SQL, Rows: 1, Otherwise: "its sql must be an aggregate, such as sum(...) or count(*)"}, nil
}

// DimensionTrial is the Trial of one dimension.
func (m *Model) DimensionTrial(dimension domain.Dimension) (Trial, error) {
	sql, err := m.valuesOf(dimension, never)
	return Trial{What: fmt.Sprintf("dimension %q", dimension.Name), SQL: sql}, err
}

// CommonValues selects a dimension's values with their numbers of rows, the commonest first.
func (m *Model) CommonValues(dimension domain.Dimension, limit int) (string, error) {
	sql, err := m.valuesOf(dimension)
	return fmt.Sprintf("%s\nORDER BY 2 DESC, 1\nLIMIT %d", sql, limit), err
}

func (m *Model) valuesOf(dimension domain.Dimension, conditions ...string) (string, error) {
	f, err := m.dimensionField(dimension)
	if err != nil {
		return "", err
	}
	r := m.rowsOf(f.table)
	r.conditions = conditions
	list := []string{as(r.write("sql", r.root, f.sql), m.dialect.quote(f.name)), as("count(*)", m.dialect.quote("rows"))}
	r.checkStrays()
	if r.err != nil {
		return "", fmt.Errorf("dimension %q: %w", f.name, r.err)
	}
	return strings.ReplaceAll(selectList(list)+"\n"+r.clauses()+groupBy(1), lineBreak, "\n"), nil
}
