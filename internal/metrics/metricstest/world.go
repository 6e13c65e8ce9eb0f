// Package metricstest makes random schemas, rows, definitions and queries, and checks what the compiler's SQL gives
// against an evaluator that goes through the rows one by one.
package metricstest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"quern/internal/domain"
)

// World is a few joined tables with their rows and definitions.
type World struct {
	Knowledge domain.Knowledge
	// Statements make and fill the tables.
	Statements []string

	random     *rand.Rand
	tables     []*table
	links      []link
	measures   map[string]measure
	formulas   map[string]formula
	dimensions map[string]field
}

// row holds nil, an int, a string or a time.Time for each column.
type row map[string]any

type table struct {
	name    string
	columns []string
	rows    []row
	keyed   bool // its ids are unique, and said to be
}

// link joins child.column to parent.id. A choosy one also wants the child's size above zero.
type link struct {
	child, parent *table
	column        string
	choosy        bool
}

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

type span struct{ months, days int }

var (
	today   = time.Date(2024, time.March, 20, 0, 0, 0, 0, time.UTC)
	colours = []any{"a", "b", "c", nil}
	// The ends of months and years, a leap day, and some days after today.
	days = strings.Fields(`2022-12-31 2023-01-01 2023-01-30 2023-01-31 2023-02-28 2023-03-01 2023-03-29 2023-03-31 2023-05-15 2023-11-30
		2023-12-31 2024-01-01 2024-01-29 2024-01-31 2024-02-01 2024-02-28 2024-02-29 2024-03-01 2024-03-04 2024-03-30 2024-03-31 2024-04-01`)
	offsets = map[string]span{"": {}, "1 month": {months: 1}, "2 weeks": {days: 14}}
	lengths = map[string]span{"1 month": {months: 1}, "3 months": {months: 3}, "10 days": {days: 10}}
)

func pick[T any](w *World, choices ...T) T { return choices[w.random.IntN(len(choices))] }

func (w *World) oneIn(n int) bool { return w.random.IntN(n) == 0 }

func date(text string) time.Time {
	parsed, _ := time.Parse(time.DateOnly, text) // The texts are fixed.
	return parsed
}

// NewWorld is the same for the same seed. Its tables' names hold the seed. With constraints, it gives some keys to the
// database in PostgreSQL's words; otherwise it declares them all in the knowledge.
func NewWorld(seed uint64, constraints bool) *World {
	w := &World{random: rand.New(rand.NewPCG(seed, 0)), measures: map[string]measure{}, formulas: map[string]formula{}, dimensions: map[string]field{}}
	w.Knowledge.FiscalYearStart = pick(w, 1, 2, 4, 12)
	for i := range 2 + w.random.IntN(4) {
		t := &table{name: fmt.Sprintf("w%d_t%d", seed, i), columns: []string{"id", "colour", "size", "amount", "day"}, keyed: !w.oneIn(4)}
		if i > 0 {
			l := link{child: t, parent: pick(w, w.tables...), column: fmt.Sprintf("ref%d", i), choosy: w.oneIn(5)}
			if w.oneIn(2) {
				l.child, l.parent = l.parent, l.child
			}
			l.child.columns, w.links = append(l.child.columns, l.column), append(w.links, l)
		}
		w.tables = append(w.tables, t)
	}
	for _, t := range w.tables {
		w.fill(t)
	}
	w.declareKeys(constraints && !w.oneIn(3))
	w.define()
	return w
}

func (w *World) fill(t *table) {
	var definitions, tuples []string
	for _, column := range t.columns {
		kind := map[string]string{"colour": "varchar(8)", "day": "date"}[column]
		definitions = append(definitions, column+" "+cmp.Or(kind, "integer"))
	}
	for id := range pick(w, 1, 5, 8, 10, 12) {
		r := row{"id": id, "colour": pick(w, colours...), "size": pick[any](w, 0, 1, 2, nil), "amount": pick[any](w, -3, 0, 1, 7, 20, 500, nil), "day": nil}
		if !w.oneIn(8) {
			r["day"] = date(pick(w, days...))
		}
		if !t.keyed {
			r["id"] = w.random.IntN(4)
		}
		var cells []string
		for _, column := range t.columns {
			if strings.HasPrefix(column, "ref") {
				r[column] = pick[any](w, 0, 0, 1, 1, 2, 3, 99, nil)
			}
			cells = append(cells, literal(r[column]))
		}
		t.rows, tuples = append(t.rows, r), append(tuples, "("+strings.Join(cells, ", ")+")")
	}
	w.Statements = append(w.Statements, fmt.Sprintf("CREATE TABLE %s (%s)", t.name, strings.Join(definitions, ", ")),
		fmt.Sprintf("INSERT INTO %s VALUES %s", t.name, strings.Join(tuples, ", ")))
}

func literal(value any) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case string:
		return "'" + value + "'"
	case time.Time:
		return "DATE '" + value.Format(time.DateOnly) + "'"
	}
	return fmt.Sprint(value)
}

func (w *World) declareKeys(inDatabase bool) {
	for _, t := range w.tables {
		if t.keyed && inDatabase {
			w.Statements = append(w.Statements, "ALTER TABLE "+t.name+" ADD PRIMARY KEY (id)")
		} else if t.keyed {
			w.Knowledge.Tables = append(w.Knowledge.Tables, domain.TableNote{Name: t.name, PrimaryKey: []string{"id"}})
		}
	}
	for _, l := range w.links {
		if inDatabase && l.parent.keyed && !l.choosy {
			w.Statements = append(w.Statements, fmt.Sprintf("ALTER TABLE %s ADD FOREIGN KEY (%s) REFERENCES %s NOT VALID", l.child.name, l.column, l.parent.name))
			continue
		}
		on := fmt.Sprintf("%s.%s = %s.id", l.child.name, l.column, l.parent.name)
		if l.choosy {
			on += " AND " + l.child.name + ".size > 0"
		}
		w.Knowledge.Joins = append(w.Knowledge.Joins, domain.Join{Left: l.child.name, Right: l.parent.name, On: on})
	}
}

func (w *World) define() {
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
		w.measures[name], w.Knowledge.Metrics = m, append(w.Knowledge.Metrics, metric)
	}
	for i := range 3 {
		name := fmt.Sprintf("f%d", i)
		f := formula{pick(w, w.Knowledge.Metrics...).Name, pick(w, "/", "/", "-", "*"), pick(w, w.Knowledge.Metrics[:8]...).Name}
		w.formulas[name] = f
		w.Knowledge.Metrics = append(w.Knowledge.Metrics, domain.Metric{Name: name, Formula: f.left + " " + f.op + " " + f.right})
	}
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
		if name := pick(w, w.Knowledge.Metrics...).Name; !slices.Contains(q.Metrics, name) {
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
