package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/sqlstep"
)

// join is a foreign key or a declared join. Its arrays hold the left side, then the right.
type join struct {
	tables    [2]*table
	equal     [2][]*sqlstep.Column // the columns that it holds equal, in pairs
	unique    [2]bool              // a row of the other side has at most one partner on this one
	enforced  [2]bool              // and the database sees to that
	on        *expression          // nil if the equal columns are the whole condition
	sides     []int                // of each reference in on
	preferred bool
}

// hop is a join, followed to one of its sides.
type hop struct {
	*join
	to int
}

func (h hop) origin() *table { return h.tables[1-h.to] }
func (h hop) target() *table { return h.tables[h.to] }
func (h hop) isToOne() bool  { return h.unique[h.to] }

// condition is the join's ON, between the aliases of its origin and its target.
func (h hop) condition(origin, target string) string {
	var aliases [2]string
	aliases[h.to], aliases[1-h.to] = target, origin
	if h.on != nil {
		return h.on.operand(h.on.write(func(i int, ref reference) string { return aliases[h.sides[i]] + "." + ref.column.SQLName }))
	}
	var pairs []string
	for i, column := range h.equal[h.to] {
		pairs = append(pairs, target+"."+column.SQLName+" = "+origin+"."+h.equal[1-h.to][i].SQLName)
	}
	return strings.Join(pairs, " AND ")
}

// columns are all that the condition reads of one side, those that it holds equal first.
func (j *join) columns(side int) []*sqlstep.Column {
	columns := slices.Clone(j.equal[side])
	for i := range j.sides {
		if column := j.on.refs[i].column; j.sides[i] == side && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (m *Model) link(declared []domain.Join) {
	bySQLName := make(map[string]*table, len(m.tables))
	for _, t := range m.tables {
		bySQLName[t.SQLName] = t
	}
	for _, t := range m.tables {
		for _, key := range t.ForeignKeys {
			// MySQL lets a foreign key refer to columns that are not unique.
			j := &join{tables: [2]*table{t, bySQLName[key.Table]}, enforced: [2]bool{false, m.dialect != mySQL}}
			for i := range key.Columns {
				j.equal[0], j.equal[1] = append(j.equal[0], t.column(key.Columns[i])), append(j.equal[1], j.tables[1].column(key.References[i]))
			}
			j.add()
		}
	}
	for _, entry := range declared {
		j, err := m.readJoin(entry)
		if err != nil {
			m.unusable = append(m.unusable, fmt.Errorf("the join of %.80s and %.80s cannot be used: %w", entry.Left, entry.Right, err))
			continue
		}
		j.add()
	}
}

// add gives the join to both its tables. One that they have already only learns from it.
func (j *join) add() {
	for side, t := range j.tables {
		j.enforced[side] = j.enforced[side] || j.covers(side, t.PrimaryKey)
		j.unique[side] = j.unique[side] || j.enforced[side] || j.covers(side, t.key)
	}
	forward := hop{j, 1}
	for _, known := range j.tables[0].hops {
		if known.target() == j.tables[1] && known.sortedCondition() == forward.sortedCondition() {
			known.unique[known.to] = known.unique[known.to] || j.unique[1]
			known.unique[1-known.to] = known.unique[1-known.to] || j.unique[0]
			known.preferred = known.preferred || j.preferred
			return
		}
	}
	j.tables[0].hops = append(j.tables[0].hops, forward)
	j.tables[1].hops = append(j.tables[1].hops, hop{j, 0})
}

// covers reports whether the join holds every column of one side's key equal to something.
func (j *join) covers(side int, key []string) bool {
	return len(key) > 0 && !slices.ContainsFunc(key, func(name string) bool { return !slices.Contains(j.equal[side], j.tables[side].column(name)) })
}

func (h hop) sortedCondition() string {
	return strings.Join(slices.Sorted(strings.SplitSeq(h.condition("a", "b"), " AND ")), " AND ")
}

func (m *Model) readJoin(entry domain.Join) (j *join, err error) {
	j = &join{preferred: entry.Preferred, unique: [2]bool{strings.HasPrefix(entry.Cardinality, "one_"), strings.HasSuffix(entry.Cardinality, "_one")}}
	for side, name := range []string{entry.Left, entry.Right} {
		if j.tables[side], err = m.table(name); err != nil {
			return nil, err
		}
	}
	on, err := m.parse(entry.On, j.tables[:]...)
	if err != nil {
		return nil, err
	}
	for i, ref := range on.refs {
		side := slices.Index(j.tables[:], ref.table)
		if side == 0 && j.tables[0] == j.tables[1] { // In a table's join to itself, the left side is written first.
			side = i % 2
		}
		j.sides = append(j.sides, side)
	}
	if slices.Contains(j.sides, -1) || !slices.Contains(j.sides, 0) || !slices.Contains(j.sides, 1) {
		return nil, errors.New(`"on" must compare columns of both tables and of no other, each written as table.column`)
	}
	if j.findEqualColumns(on) {
		j.sides = nil
	} else {
		j.on = &on
	}
	return j, nil
}

// findEqualColumns reads each "a = b" that must hold, and reports whether the condition has nothing else.
func (j *join) findEqualColumns(on expression) (nothingElse bool) {
	if slices.ContainsFunc(on.tokens, func(t token) bool { return t.depth == 0 && t.is("OR", "XOR", "CASE", "|") }) {
		return false
	}
	for i := 1; i < len(on.refs); i++ {
		a, b := on.refs[i-1], on.refs[i]
		standsAlone := (a.first == 0 || on.tokens[a.first-1].is("AND")) && (b.end == len(on.tokens) || on.tokens[b.end].is("AND"))
		if standsAlone && on.tokens[a.first].depth == 0 && b.first == a.end+1 && on.tokens[a.end].is("=") && j.sides[i-1] != j.sides[i] {
			j.equal[j.sides[i-1]] = append(j.equal[j.sides[i-1]], a.column)
			j.equal[j.sides[i]] = append(j.equal[j.sides[i]], b.column)
		}
	}
	return len(j.equal[0]) == len(on.tokens.split("AND"))
}
