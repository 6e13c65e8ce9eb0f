// Package metricstest makes random schemas, rows, definitions and queries, and checks what the compiler's SQL gives
// against an evaluator that goes through the rows one by one.
package metricstest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"quern/internal/domain"
)

// World is a few joined tables with their rows and definitions.
type World struct {
	Knowledge domain.Knowledge
	// Statements make and fill the tables.
	Statements []string

	engine     Engine
	zone       *time.Location
	random     *rand.Rand
	tables     []*table
	links      []link
	offered    []domain.Metric
	measures   map[string]measure
	formulas   map[string]formula
	dimensions map[string]field
}

// Engine is how a database takes a World.
type Engine struct {
	// Clock is the type of a time with no zone, and Instant that of one with.
	Clock, Instant string
	// InstantLiteral is a format that makes an instant of a time in UTC.
	InstantLiteral string
	// Constraints lets some keys be given to the database, in PostgreSQL's words. The rest are declared in the knowledge.
	Constraints bool
}

// row holds nil, an int, a string or a time.Time for each column. A time is what the clocks of the world's zone read.
type row map[string]any

type table struct {
	name    string
	columns []string
	rows    []row
	dayType string
	keyed   bool // its ids are unique, and said to be
}

// link joins child.column to parent.id. A choosy one also wants the child's size above zero.
type link struct {
	child, parent *table
	column        string
	choosy        bool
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

// NewWorld is the same for the same seed. Its tables' names hold the seed.
func NewWorld(seed uint64, engine Engine) *World {
	w := &World{
		engine: engine, random: rand.New(rand.NewPCG(seed, 0)),
		measures: map[string]measure{}, formulas: map[string]formula{}, dimensions: map[string]field{},
	}
	w.Knowledge.FiscalYearStart = pick(w, 1, 2, 4, 12)
	w.Knowledge.TimeZone = pick(w, "UTC", "Europe/Berlin", "America/New_York", "Asia/Kolkata", "Pacific/Auckland")
	w.zone, _ = time.LoadLocation(w.Knowledge.TimeZone) // The names are fixed.
	for i := range 2 + w.random.IntN(4) {
		t := &table{name: fmt.Sprintf("w%d_t%d", seed, i), columns: []string{"id", "colour", "size", "amount", "day"}, keyed: !w.oneIn(4)}
		t.dayType = pick(w, "date", engine.Clock, engine.Instant, engine.Instant)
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
	w.declareKeys(engine.Constraints && !w.oneIn(3))
	w.define()
	return w
}

func (w *World) fill(t *table) {
	var definitions, tuples []string
	for _, column := range t.columns {
		kind := map[string]string{"colour": "varchar(8)", "day": t.dayType}[column]
		definitions = append(definitions, column+" "+cmp.Or(kind, "integer"))
	}
	for id := range pick(w, 1, 5, 8, 10, 12) {
		r := row{"id": id, "colour": pick(w, colours...), "size": pick[any](w, 0, 1, 2, nil), "amount": pick[any](w, -3, 0, 1, 7, 20, 500, nil), "day": nil}
		if !w.oneIn(8) {
			r["day"] = w.newMoment(t)
		}
		if !t.keyed {
			r["id"] = w.random.IntN(4)
		}
		var cells []string
		for _, column := range t.columns {
			if strings.HasPrefix(column, "ref") {
				r[column] = pick[any](w, 0, 0, 1, 1, 2, 3, 99, nil)
			}
			cells = append(cells, w.cell(t, r[column]))
		}
		t.rows, tuples = append(t.rows, r), append(tuples, "("+strings.Join(cells, ", ")+")")
	}
	w.Statements = append(w.Statements, fmt.Sprintf("CREATE TABLE %s (%s)", t.name, strings.Join(definitions, ", ")),
		fmt.Sprintf("INSERT INTO %s VALUES %s", t.name, strings.Join(tuples, ", ")))
}

// newMoment is often so near midnight that it lies on another day in UTC.
func (w *World) newMoment(t *table) time.Time {
	day := date(pick(w, days...))
	if t.dayType == "date" {
		return day
	}
	return day.Add(pick(w, 0, 20*time.Minute, 12*time.Hour, 24*time.Hour-time.Second))
}

func (w *World) cell(t *table, value any) string {
	reading, isTime := value.(time.Time)
	switch {
	case !isTime:
		return literal(value)
	case t.dayType == w.engine.Instant:
		instant := time.Date(reading.Year(), reading.Month(), reading.Day(), reading.Hour(), reading.Minute(), reading.Second(), 0, w.zone)
		return fmt.Sprintf(w.engine.InstantLiteral, instant.UTC().Format(time.DateTime))
	case t.dayType == w.engine.Clock:
		return "TIMESTAMP '" + reading.Format(time.DateTime) + "'"
	}
	return "DATE '" + reading.Format(time.DateOnly) + "'"
}

func literal(value any) string {
	switch value := value.(type) {
	case nil:
		return "NULL"
	case string:
		return "'" + value + "'"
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
