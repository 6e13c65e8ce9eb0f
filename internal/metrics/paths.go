package metrics

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// path is the hops from one table to another.
type path []hop

func (p path) String() string {
	var steps []string
	for _, h := range p {
		steps = append(steps, h.condition(h.origin().SQLName, h.target().SQLName))
	}
	return strings.Join(steps, ", then ")
}

// shortestPaths gives a few of the best ways between two tables: the fewest hops, and of those the most that are preferred.
func shortestPaths(from, to *table, usable func(hop) bool) []path {
	const enough = 4
	preferred := func(p path) (count int) {
		for _, h := range p {
			if h.preferred {
				count++
			}
		}
		return count
	}
	best := map[*table][]path{from: {nil}}
	for layer := []*table{from}; len(layer) > 0 && best[to] == nil; {
		var next []*table
		for _, t := range layer {
			for _, h := range t.hops {
				known := best[h.target()]
				if !usable(h) || known != nil && len(known[0]) <= len(best[t][0]) {
					continue
				}
				if known == nil {
					next = append(next, h.target())
				}
				for _, p := range best[t] {
					known = append(known, append(slices.Clone(p), h))
				}
				slices.SortStableFunc(known, func(a, b path) int { return preferred(b) - preferred(a) })
				most := preferred(known[0])
				best[h.target()] = slices.DeleteFunc(known[:min(len(known), enough)], func(p path) bool { return preferred(p) < most })
			}
		}
		layer = next
	}
	return best[to]
}

// path finds the one way between two tables.
func (m *Model) path(from, to *table) (path, error) {
	found := shortestPaths(from, to, func(hop) bool { return true })
	if len(found) == 0 {
		missing := fmt.Errorf("no join leads from %s to %s; declare one under joins, with left, right and on", from.SQLName, to.SQLName)
		return nil, errors.Join(append([]error{missing}, m.unusable[:min(len(m.unusable), 3)]...)...)
	}
	return only(found)
}

// pathToOne finds the one way on which a row has at most one partner.
func (m *Model) pathToOne(from, to *table) (path, error) {
	if found := shortestPaths(from, to, hop.isToOne); len(found) > 0 {
		return only(found)
	}
	p, err := m.path(from, to)
	if err != nil {
		return nil, err
	}
	wide := p[slices.IndexFunc(p, func(h hop) bool { return !h.isToOne() })]
	return nil, fmt.Errorf("a row of %s may have several rows of %s, which would count it several times. If it has at most one, "+
		"declare the primary_key of %[2]s under tables, or the join's cardinality under joins; otherwise define it on %[2]s",
		wide.origin().SQLName, wide.target().SQLName)
}

func only(found []path) (path, error) {
	if len(found) == 1 {
		return found[0], nil
	}
	var ways []string
	for i, p := range found {
		ways = append(ways, fmt.Sprintf("(%d) %s", i+1, p))
	}
	first := found[0]
	return nil, fmt.Errorf("several equally short joins lead from %s to %s: %s. Declare a dimension whose via is the table.column "+
		"to follow, or list the usual join under joins with preferred: true",
		first[0].origin().SQLName, first[len(first)-1].target().SQLName, strings.Join(ways, "; "))
}

// route is the path from a metric's table to a field's.
func (m *Model) route(from *table, f *field) (path, error) {
	if f.via == nil {
		return m.path(from, f.table)
	}
	before, err := m.path(from, f.via.origin())
	if err != nil {
		return nil, err
	}
	after, err := m.path(f.via.target(), f.table)
	return slices.Concat(before, path{*f.via}, after), err
}

// hopAt is the join that leaves a table by a column. Where several do, it is the one that leads to the goal.
func (m *Model) hopAt(via string, goal *table) (*hop, error) {
	e, err := m.columnAt(via)
	if err != nil {
		return nil, err
	}
	ref := e.refs[0]
	hops := slices.DeleteFunc(slices.Clone(ref.table.hops), func(h hop) bool { return !slices.Contains(h.columns(1-h.to), ref.column) })
	if len(hops) > 1 {
		hops = slices.DeleteFunc(hops, func(h hop) bool { return h.target() != goal })
	}
	if len(hops) != 1 {
		return nil, fmt.Errorf("%.80s must be a column by which exactly one foreign key or join leads towards %s", via, goal.SQLName)
	}
	return &hops[0], nil
}
