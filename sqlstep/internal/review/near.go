package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"quern/frame"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgtree"
	"quern/sqlstep/internal/values"
)

// foundNothing reports whether a result has no rows, or is what aggregates give for none: one row of nulls and zeros.
func foundNothing(result *frame.Frame) bool {
	if result.NumRows() != 1 {
		return result.NumRows() == 0
	}
	for i := range result.Columns() {
		if number, ok := result.Float(0, i); !result.IsNull(0, i) && (!ok || number != 0) {
			return false
		}
	}
	return true
}

// filter compares a stored text column, perhaps through LOWER, UPPER or TRIM, with one value.
type filter struct {
	table    *engine.Table
	column   engine.Column
	function string
	operator string
	value    string
}

// nearValues finds filters whose value is not stored while a similar one is.
func (r *reviewer) nearValues(ctx context.Context) (findings []Finding) {
	for _, sel := range every[*pg.SelectStmt](r.root) {
		if len(sel.GetFromClause()) == 0 {
			continue
		}
		for _, f := range r.scope(sel).filters() {
			near, ok := r.nearest(ctx, f)
			if !ok {
				continue
			}
			missing := fmt.Sprintf("No row of %s has %s %s %s", f.table.SQLName, f.column.SQLName, f.operator, engine.QuoteText(f.value))
			finding := Finding{
				Code: "NEAR_VALUE", Mendable: true,
				Message:        fmt.Sprintf("%s, but the similar value %s is stored.", missing, engine.QuoteText(near)),
				PrivateMessage: missing + ", but a similar value is stored. It may differ in case, accents, spelling or further words.",
			}
			if !slices.Contains(findings, finding) {
				findings = append(findings, finding)
			}
		}
	}
	return findings
}

func operator(test *pg.A_Expr) string {
	_, name := pgtree.LastTwo(test.GetName())
	return name
}

var filterOperators = map[string]string{"=": "=", "~~": "LIKE", "~~*": "ILIKE"}

func (s *scope) filters() (found []filter) {
	conditions := append([]*pg.Node{s.sel.GetWhereClause(), s.sel.GetHavingClause()}, s.sel.GetTargetList()...)
	for _, join := range s.joins {
		conditions = append(conditions, join.GetQuals())
	}
	for _, condition := range conditions {
		var negated []*pg.A_Expr
		for _, logic := range own[*pg.BoolExpr](condition) {
			if logic.GetBoolop() == pg.BoolExprType_NOT_EXPR {
				negated = append(negated, own[*pg.A_Expr](logic)...)
			}
		}
		for _, test := range own[*pg.A_Expr](condition) {
			if name := filterOperators[operator(test)]; name != "" && test.GetKind() != pg.A_Expr_Kind_AEXPR_NULLIF &&
				test.GetKind() != pg.A_Expr_Kind_AEXPR_DISTINCT && !slices.Contains(negated, test) {
				found = slices.Concat(found, s.compare(test.GetLexpr(), name, test.GetRexpr()), s.compare(test.GetRexpr(), name, test.GetLexpr()))
			}
		}
	}
	return found
}

// compare makes a filter for each value on the right, if the left is a readable column.
func (s *scope) compare(left *pg.Node, operator string, right *pg.Node) (found []filter) {
	f := filter{operator: operator}
	if call := left.GetFuncCall(); len(call.GetArgs()) == 1 {
		f.function, left = map[string]string{"lower": "LOWER", "upper": "UPPER", "btrim": "TRIM"}[functionName(call)], call.GetArgs()[0]
		if f.function == "" {
			return nil
		}
	}
	if cast := left.GetTypeCast(); cast != nil {
		left = cast.GetArg()
	}
	var ok bool
	if f.table, f.column, ok = s.stored(left.GetColumnRef()); !ok || !values.Readable(f.column) {
		return nil
	}
	for _, node := range slices.Concat([]*pg.Node{right}, right.GetList().GetItems(), right.GetAArrayExpr().GetElements()) {
		if f.value, ok = s.constant(node); ok {
			found = append(found, f)
		}
	}
	return found
}

// constant is the text of a string literal or parameter.
func (s *scope) constant(node *pg.Node) (string, bool) {
	switch {
	case node.GetTypeCast() != nil:
		return s.constant(node.GetTypeCast().GetArg())
	case node.GetParamRef() != nil:
		text, ok := s.query.Params[s.at(s.index(node.GetParamRef().GetLocation())+1).Text].(string)
		return text, ok
	case node.GetAConst().GetSval() == nil:
		return "", false
	case s.syntax.MySQL: // the parser saw a stand-in
		return s.at(s.index(node.GetAConst().GetLocation())).Unquote(), true
	default:
		return node.GetAConst().GetSval().GetSval(), true
	}
}

// nearest finds a stored value like the filter's, if the filter itself matches no row of the whole table.
func (r *reviewer) nearest(ctx context.Context, f filter) (string, bool) {
	text := values.AsText(f.column)
	find := func(condition, value string) (*frame.Frame, error) {
		return r.probe(ctx, fmt.Sprintf("SELECT %s FROM %s WHERE %s LIMIT 1", text, f.table.SQLName, condition), map[string]any{"quern_value": value})
	}
	if exact, err := find(fmt.Sprintf("%s(%s) %s :quern_value", f.function, text, f.operator), f.value); err != nil || exact.NumRows() > 0 {
		return "", false
	}
	// A pattern already allows for further words, and one that matches nothing is often the answer. So only case and accents count.
	recase, nearest := "LOWER(TRIM(%s)) = LOWER(TRIM(:quern_value))", values.Nearest
	if f.operator != "=" && strings.Contains(f.value, "%") {
		recase, nearest = "LOWER(%s) LIKE LOWER(:quern_value)", values.LooselyLike
	}
	if recased, err := find(fmt.Sprintf(recase, text), f.value); err == nil && recased.NumRows() > 0 {
		return recased.Text(0, 0), true
	}
	stored, _ := values.Reader{Engine: r.source, Role: r.query.Role}.Distinct(ctx, f.table.SQLName, f.column)
	return nearest(f.value, stored)
}
