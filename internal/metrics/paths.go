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

// ascends reports whether a hop leads to a row that other rows may share, as from an order to its customer.
func (h hop) ascends() bool { return h.isToOne() && !h.unique[1-h.to] }

// rule says whether a hop may come next, on a path that has or has not ascended.
type rule func(h hop, hasAscended bool) bool

func anyHop(hop, bool) bool    { return true }
func toOne(h hop, _ bool) bool { return h.isToOne() }

// direct rules out a path that links rows only by a shared parent, as from a customer by their country to its suppliers.
func direct(h hop, hasAscended bool) bool { return h.isToOne() || !hasAscended }

// shortestPaths gives a few of the best ways between two tables: the fewest hops, and of those the most that are preferred.
func shortestPaths(from, to *table, allowed rule) []path {
	type stop struct {
		table       *table
		hasAscended bool
	}
	best := map[stop][]path{{table: from}: {nil}}
	for layer := []stop{{table: from}}; len(layer) > 0; {
		if arrived := slices.Concat(best[stop{to, false}], best[stop{to, true}]); len(arrived) > 0 {
			return mostPreferred(arrived)
		}
		var nextLayer []stop
		for _, at := range layer {
			for _, h := range at.table.hops {
				next := stop{h.target(), at.hasAscended || h.ascends()}
				known := best[next]
				if !allowed(h, at.hasAscended) || known != nil && len(known[0]) <= len(best[at][0]) {
					continue
				}
				if known == nil {
					nextLayer = append(nextLayer, next)
				}
				for _, p := range best[at] {
					known = append(known, append(slices.Clone(p), h))
				}
				best[next] = mostPreferred(known)
			}
		}
		layer = nextLayer
	}
	return nil
}

// mostPreferred keeps a few of the paths with the most preferred joins.
func mostPreferred(paths []path) []path {
	const enough = 4
	preferred := func(p path) (count int) {
		for _, h := range p {
			if h.preferred {
				count++
			}
		}
		return count
	}
	slices.SortStableFunc(paths, func(a, b path) int { return preferred(b) - preferred(a) })
	most := preferred(paths[0])
	return slices.DeleteFunc(paths[:min(len(paths), enough)], func(p path) bool { return preferred(p) < most })
}

// likeliestPaths gives the ways that could be meant. A short cut through a shared parent is no surer than a longer, direct way.
func likeliestPaths(from, to *table) []path {
	found := shortestPaths(from, to, anyHop)
	if rivals := shortestPaths(from, to, direct); len(rivals) > 0 && len(rivals[0]) > len(found[0]) {
		return mostPreferred(append(rivals, found...))
	}
	return found
}

func pathsToOne(from, to *table) []path { return shortestPaths(from, to, toOne) }

// path finds the one way between two tables.
func (m *Model) path(from, to *table) (path, error) {
	if err := m.checkWaysAreOpen(from, to, likeliestPaths); err != nil {
		return nil, err
	}
	found := likeliestPaths(from, to)
	if len(found) == 0 {
		missing := fmt.Errorf("no join leads from %s to %s; declare one under joins, with left, right and on", from.SQLName, to.SQLName)
		return nil, errors.Join(append([]error{missing}, m.unusable[:min(len(m.unusable), 3)]...)...)
	}
	return only(found)
}

// pathToOne finds the one way on which a row has at most one partner.
func (m *Model) pathToOne(from, to *table) (path, error) {
	if err := m.checkWaysAreOpen(from, to, pathsToOne); err != nil {
		return nil, err
	}
	if found := pathsToOne(from, to); len(found) > 0 {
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
	return nil, fmt.Errorf("several joins lead from %s to %s, and any of them could be meant: %s. Declare a dimension whose via is the table.column "+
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
