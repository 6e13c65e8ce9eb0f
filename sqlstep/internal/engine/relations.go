package engine

import (
	"slices"
	"strings"
)

// Relation is a place where a query names a table or view.
type Relation struct {
	Schema, Name string // as written, without quotes; Schema may be empty
	First, Last  int    // the positions of its first and last tokens
}

// fromEnders are the keywords after which a comma no longer separates tables.
var fromEnders = strings.Fields("SELECT WHERE GROUP HAVING WINDOW QUALIFY ORDER LIMIT OFFSET FETCH UNION INTERSECT EXCEPT VALUES PIVOT UNPIVOT")

// level is what is known inside one pair of brackets.
type level struct {
	function bool     // it holds a function's arguments, so FROM starts no clause, as in EXTRACT(year FROM d)
	inFrom   bool     // a comma is followed by a table
	inWith   bool     // a comma is followed by the name of a WITH query
	defined  []string // the WITH queries in scope
	pending  string   // the one being defined, inside which its name still means the table
	recurses bool
}

// Relations finds the tables that a query reads, by its tokens alone, so it serves every dialect.
func (l Located) Relations() (found []Relation) {
	levels, expectsTable := []*level{{}}, false
	defined := func(name string) bool {
		return slices.ContainsFunc(levels, func(at *level) bool { return slices.Contains(at.defined, name) })
	}
	for i := 0; i < len(l); i++ {
		token, before, here, wasExpected := l[i], l.At(i-1), levels[len(levels)-1], expectsTable
		expectsTable = false
		switch {
		case token.Is("(", "[", "{"):
			levels = append(levels, &level{function: before.Is("EXTRACT", "SUBSTRING", "SUBSTR", "TRIM", "OVERLAY"), inFrom: wasExpected})
			expectsTable = wasExpected
		case token.Is(")", "]", "}") && len(levels) > 1:
			levels = levels[:len(levels)-1]
			if outer := levels[len(levels)-1]; outer.pending != "" && !l.At(i+1).Is("AS") {
				outer.defined, outer.pending = append(outer.defined, outer.pending), ""
				outer.inWith = l.At(i + 1).Is(",")
			}
		case before.Is(".", "AS", ":") && !wasExpected:
		case token.Is("WITH") && (i == 0 || before.Is("(")):
			here.inWith, here.inFrom, here.recurses = true, false, l.At(i+1).Is("RECURSIVE")
		case here.inWith && before.Is("WITH", "RECURSIVE", ",") && !token.Is("RECURSIVE"):
			here.pending = token.Name()
			if here.recurses {
				here.defined = append(here.defined, here.pending)
			}
		case token.Is("FROM") && (here.function || before.Is("DISTINCT") && l.At(i-2).Is("IS", "NOT")):
		case token.Is("FROM"):
			here.inFrom, expectsTable = true, true
		case token.Is("JOIN", "STRAIGHT_JOIN", ","):
			expectsTable = here.inFrom
		case token.Is("TABLE"), token.Is("PIVOT", "UNPIVOT", "DESCRIBE", "SUMMARIZE") && (wasExpected || !here.inFrom && (i == 0 || before.Is("(", ")"))):
			here.inFrom, expectsTable = false, true
		case token.Is(fromEnders...):
			here.inFrom = here.inFrom && token.Is("PIVOT", "UNPIVOT")
		case wasExpected && (token.Is("ONLY", "LATERAL", ":") || l.At(i+1).Is(":")):
			expectsTable = true
		case wasExpected && (token.isName() || token.Kind == QuotedName):
			relation := l.dotted(i)
			i = relation.Last
			if !l.At(i+1).Is("(") && (relation.Schema != "" || !defined(token.Name())) && !token.Is("DUAL") {
				found = append(found, relation)
			}
		}
	}
	return found
}

func (l Located) dotted(first int) Relation {
	relation := Relation{Name: l[first].Bare(), First: first, Last: first}
	for l.At(relation.Last+1).Is(".") && l.At(relation.Last+2).Bare() != "" {
		relation.Last += 2
		relation.Schema, relation.Name = relation.Name, l[relation.Last].Bare()
	}
	return relation
}
