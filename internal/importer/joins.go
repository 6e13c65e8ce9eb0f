package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
)

// link is a join from the rows of one table to those of another.
type link struct {
	from, to    table
	pairs       [][2]string // expressions over the two tables, which are held equal
	cardinality string
	preferred   bool
}

func (l *link) String() string {
	var sides [2][]string
	for _, pair := range l.pairs {
		sides[0], sides[1] = append(sides[0], pair[0]), append(sides[1], pair[1])
	}
	return fmt.Sprintf("%s (%s) to %s (%s)", l.from, strings.Join(sides[0], ", "), l.to, strings.Join(sides[1], ", "))
}

// identity is the same for a join and its reverse.
func (l *link) identity() string {
	reverse := link{from: l.to, to: l.from}
	for _, pair := range l.pairs {
		reverse.pairs = append(reverse.pairs, [2]string{pair[1], pair[0]})
	}
	return strings.ToLower(min(l.String(), reverse.String()))
}

func (l *link) other(end table) table {
	if end == l.from {
		return l.to
	}
	return l.from
}

// graph is the joins imported so far.
type graph struct {
	byIdentity map[string]*link
	at         map[table][]*link
	// routes are those from the table that was last asked about.
	routes map[table]route
	start  table
}

func newGraph() *graph {
	return &graph{byIdentity: map[string]*link{}, at: map[table][]*link{}}
}

// addJoin gives the link as the graph has it, which may be an earlier one between the same columns.
func (d *draft) addJoin(l *link) (*link, error) {
	if known := d.graph.byIdentity[l.identity()]; known != nil {
		return known, nil
	}
	if len(d.Knowledge.Joins) == maxEntries {
		return nil, fmt.Errorf("the file has more than %d joins", maxEntries)
	}
	on, err := d.condition(l)
	if err != nil {
		return nil, err
	}
	d.Knowledge.Joins = append(d.Knowledge.Joins,
		domain.Join{Left: l.from.String(), Right: l.to.String(), On: on, Cardinality: l.cardinality, Preferred: l.preferred})
	d.graph.byIdentity[l.identity()] = l
	d.graph.at[l.from] = append(d.graph.at[l.from], l)
	if l.to != l.from {
		d.graph.at[l.to] = append(d.graph.at[l.to], l)
	}
	return l, nil
}

func (d *draft) condition(l *link) (string, error) {
	from, to := l.from.name, l.to.name
	if l.from != l.to && strings.EqualFold(from, to) {
		from, to = l.from.String(), l.to.String()
	}
	var equalities []string
	for _, pair := range l.pairs {
		left, leftErr := d.qualify(pair[0], from)
		right, rightErr := d.qualify(pair[1], to)
		switch {
		case leftErr != nil || rightErr != nil:
			return "", cmp.Or(leftErr, rightErr)
		case left == "" || right == "":
			return "", errors.New("it lacks a column")
		case l.from == l.to && (d.column(pair[0]) == "" || d.column(pair[1]) == ""):
			return "", errors.New("a table can be joined to itself only by plain columns")
		}
		equalities = append(equalities, d.operand(left)+" = "+d.operand(right))
	}
	return strings.Join(equalities, " AND "), nil
}

// route is the way that the compiler takes between two tables: the fewest joins, and of those the most that are preferred.
type route struct {
	links     []*link
	preferred int
	isTied    bool // another is as good, so the compiler refuses both
}

// route is for when all joins have been added.
func (g *graph) route(from, to table) (found route, exists bool) {
	if g.start != from {
		g.start, g.routes = from, g.routesFrom(from)
	}
	found, exists = g.routes[to]
	return found, exists
}

// farthest bounds the search. No imported definition reaches across more joins.
const farthest = 4

func (g *graph) routesFrom(start table) map[table]route {
	best := map[table]route{start: {}}
	for queue := []table{start}; len(queue) > 0 && len(best[queue[0]].links) < farthest; queue = queue[1:] {
		here := best[queue[0]]
		for _, l := range g.at[queue[0]] {
			next := route{links: append(slices.Clone(here.links), l), preferred: here.preferred, isTied: here.isTied}
			if l.preferred {
				next.preferred++
			}
			target := l.other(queue[0])
			known, isKnown := best[target]
			switch {
			case !isKnown:
				best[target], queue = next, append(queue, target)
			case len(known.links) < len(next.links) || known.preferred > next.preferred:
			default:
				next.isTied = next.isTied || known.preferred == next.preferred
				best[target] = next
			}
		}
	}
	return best
}

// takes reports whether the compiler goes by just these links from one table to the other.
func (g *graph) takes(from, to table, links []*link) bool {
	found, exists := g.route(from, to)
	return exists && !found.isTied && slices.Equal(found.links, links)
}

// isOneOfSeveral reports whether a link's two tables are also joined in another way, or are the same table. A dimension
// must then say which way it means.
func (g *graph) isOneOfSeveral(l *link) bool {
	return l.from == l.to || slices.ContainsFunc(g.at[l.from], func(other *link) bool {
		return other != l && other.other(l.from) == l.to && other.preferred == l.preferred
	})
}

// via is the value of a dimension's Via for a link. It is empty if the link leaves by no plain column.
func (d *draft) via(l *link) string {
	if column := d.column(l.pairs[0][0]); column != "" {
		return l.from.String() + "." + d.quote(column)
	}
	return ""
}
