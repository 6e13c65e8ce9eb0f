package review

import (
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"quern/sqlstep/internal/engine"
)

// key is a column of the catalog: its table's SQLName, and its own name in lower case.
type key struct{ table, name string }

func (k key) String() string { return k.table + "." + k.name }

// references holds the foreign keys of one column, in the catalog's order: each is the column and what it refers to.
type references [][2]key

const maxJoinPath = 4

func referencesOf(tables []engine.Table) (all references) {
	for _, table := range tables {
		for _, foreign := range table.ForeignKeys {
			if len(foreign.Columns) == 1 && len(foreign.References) == 1 {
				all = append(all, [2]key{
					{table.SQLName, strings.ToLower(foreign.Columns[0])}, {foreign.Table, strings.ToLower(foreign.References[0])},
				})
			}
		}
	}
	return all
}

// unrelatedJoins finds a foreign key that is set equal to the id of something else, as in refunds.order_id = customers.id.
// Small integers match by chance, so such a join gives plausible rows.
func (r *reviewer) unrelatedJoins() (findings []Finding) {
	for _, sel := range every[*pg.SelectStmt](r.root) {
		if from := sel.GetFromClause(); len(from) == 0 || len(from) == 1 && from[0].GetJoinExpr() == nil {
			continue
		}
		pairs := r.scope(sel).equalities()
		for i := 0; i < len(pairs); i += 2 { // Each comes both ways round.
			left, right := pairs[i][0], pairs[i][1]
			if left.item.table == nil || right.item.table == nil || left.name == right.name || !mayBeUnrelated(left, right) {
				continue
			}
			a, b := key{left.item.table.SQLName, left.name}, key{right.item.table.SQLName, right.name}
			if path := referencesOf(r.tables()).instead(a, b); path != "" {
				message := fmt.Sprintf("%s and %s identify different things, so they match only by chance. These tables join by %s.", a, b, path)
				findings = append(findings, Finding{Code: "UNRELATED_JOIN", Message: message, PrivateMessage: message, Mendable: true})
			}
		}
	}
	return findings
}

// mayBeUnrelated spares the usual join a look at the whole catalog. One side must be a foreign key, and not to the other.
func mayBeUnrelated(left, right column) (found bool) {
	for _, sides := range [][2]column{{left, right}, {right, left}} {
		for _, foreign := range sides[0].item.table.ForeignKeys {
			if !containsFold(foreign.Columns, sides[0].name) {
				continue
			}
			if foreign.Table == sides[1].item.table.SQLName && containsFold(foreign.References, sides[1].name) {
				return false
			}
			found = true
		}
	}
	return found
}

// instead gives the conditions that rightly join the tables of two unrelated keys. It is empty unless the declared keys
// show both that these are unrelated and how to join them.
func (all references) instead(a, b key) string {
	kin := all.kinOf(a)
	if len(kin) == 1 || len(all.kinOf(b)) == 1 || slices.Contains(kin, b) {
		return ""
	}
	paths, reached := map[string][]string{a.table: nil}, []string{a.table}
	for i := 0; i < len(reached) && len(paths[reached[i]]) < maxJoinPath; i++ {
		for _, reference := range all {
			for side, from := range reference {
				next := reference[1-side].table
				if _, seen := paths[next]; from.table == reached[i] && !seen {
					paths[next] = append(slices.Clip(paths[from.table]), fmt.Sprintf("%s = %s", from, reference[1-side]))
					reached = append(reached, next)
				}
			}
		}
	}
	return strings.Join(paths[b.table], " and ")
}

// kinOf lists the columns that hold the same ids as k, and k itself.
func (all references) kinOf(k key) []key {
	kin := []key{k}
	for i := 0; i < len(kin); i++ {
		for _, reference := range all {
			if side := slices.Index(reference[:], kin[i]); side >= 0 && !slices.Contains(kin, reference[1-side]) {
				kin = append(kin, reference[1-side])
			}
		}
	}
	return kin
}
