package review

import (
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
)

// undetermined lists the items of which primary keys do not prove that only one row goes with a row of the given
// items, within one group. If there are none, the join cannot repeat those rows.
func (s *scope) undetermined(given []*item, keys []expression) []*item {
	fixed := map[column]bool{}
	for _, key := range keys {
		if c, ok := s.resolve(key.node.GetColumnRef()); ok {
			fixed[c] = true
		}
	}
	open := slices.DeleteFunc(slices.Clone(s.items), func(it *item) bool { return slices.Contains(given, it) })
	pairs := s.equalities()
	for range len(pairs) + 1 {
		for _, pair := range pairs {
			if fixed[pair[0]] || !slices.Contains(open, pair[0].item) {
				fixed[pair[1]] = true
			}
		}
		open = slices.DeleteFunc(open, func(it *item) bool {
			return it.table != nil && len(it.table.PrimaryKey) > 0 &&
				!slices.ContainsFunc(it.table.PrimaryKey, func(name string) bool { return !fixed[column{it, strings.ToLower(name)}] })
		})
	}
	return open
}

// equalities lists, both ways round, the pairs of columns that every joined row has equal.
func (s *scope) equalities() (pairs [][2]column) {
	conditions := []*pg.Node{s.sel.GetWhereClause()}
	for _, join := range s.joins {
		conditions = append(conditions, join.GetQuals())
	}
	for len(conditions) > 0 {
		condition := conditions[0]
		conditions = conditions[1:]
		if both := condition.GetBoolExpr(); both.GetBoolop() == pg.BoolExprType_AND_EXPR {
			conditions = append(conditions, both.GetArgs()...)
		}
		if test := condition.GetAExpr(); test.GetKind() == pg.A_Expr_Kind_AEXPR_OP && operator(test) == "=" {
			left, leftOK := s.resolve(test.GetLexpr().GetColumnRef())
			right, rightOK := s.resolve(test.GetRexpr().GetColumnRef())
			if leftOK && rightOK {
				pairs = append(pairs, [2]column{left, right}, [2]column{right, left})
			}
		}
	}
	return pairs
}

// refersTo reports whether child has a foreign key to parent, so that many of its rows may share one of parent's.
func refersTo(child, parent *item) bool {
	if child.table == nil || parent.table == nil {
		return false
	}
	for _, key := range child.table.ForeignKeys {
		if key.Table == parent.table.SQLName {
			return true
		}
	}
	return false
}
