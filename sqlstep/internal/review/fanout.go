package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"quern/fault"
)

// fanOuts finds aggregates that take in the same row more than once because of a join.
func (r *reviewer) fanOuts(ctx context.Context) (findings []Finding) {
	for _, sel := range every[*pg.SelectStmt](r.root) {
		from := sel.GetFromClause()
		if len(from) == 0 || len(from) == 1 && from[0].GetJoinExpr() == nil {
			continue
		}
		if calls := selectedAggregates(sel); len(calls) > 0 {
			findings = append(findings, r.scope(sel).fanOuts(ctx, calls)...)
		}
	}
	return findings
}

func (s *scope) fanOuts(ctx context.Context, calls []*pg.FuncCall) (findings []Finding) {
	keys, ok := s.groupKeys()
	if !ok {
		return nil
	}
	// An average can survive repeats that spoil a sum, so each is checked for itself until one is found spoilt.
	type check struct {
		measured         []*item
		average, spoiled bool
	}
	var checked []check
	for _, call := range calls {
		measured := s.measuredItems(call, keys)
		average := functionName(call) == "avg"
		settled := slices.ContainsFunc(checked, func(c check) bool { return slices.Equal(c.measured, measured) && (c.spoiled || c.average == average) })
		if len(measured) == 0 || settled || s.spreadsShare(call) {
			continue
		}
		suspects := s.undetermined(measured, keys)
		spoiled := len(suspects) > 0 && s.repeats(ctx, call, measured, suspects, keys)
		checked = append(checked, check{measured, average, spoiled})
		if spoiled {
			findings = append(findings, s.fanOut(call, measured[0], suspects))
		}
	}
	return findings
}

// measuredItems lists the items whose rows a call adds up: first those that give its value, then those that only
// filter it. It is empty for a call that repeated rows do not spoil, or that cannot be traced.
func (s *scope) measuredItems(call *pg.FuncCall, keys []expression) (items []*item) {
	if call.GetAggDistinct() || len(call.GetArgs()) != 1 {
		return nil
	}
	var conditions []*pg.ColumnRef
	for _, when := range own[*pg.CaseWhen](call) {
		conditions = append(conditions, own[*pg.ColumnRef](when.GetExpr())...)
	}
	for _, choice := range own[*pg.CaseExpr](call) {
		conditions = append(conditions, own[*pg.ColumnRef](choice.GetArg())...)
	}
	for _, test := range own[*pg.A_Expr](call) {
		if !strings.Contains("+-*/%^", operator(test)) {
			conditions = append(conditions, own[*pg.ColumnRef](test)...)
		}
	}
	amounts := slices.DeleteFunc(own[*pg.ColumnRef](call.GetArgs()[0]), func(ref *pg.ColumnRef) bool { return slices.Contains(conditions, ref) })
	if len(amounts) == 0 {
		return nil // like COUNT(*), it counts the joined rows
	}
	for _, ref := range slices.Concat(amounts, conditions, own[*pg.ColumnRef](call.GetAggFilter())) {
		c, ok := s.resolve(ref)
		if !ok || functionName(call) == "count" && s.countsPartners(c, keys) {
			return nil
		}
		if !slices.Contains(items, c.item) {
			items = append(items, c.item)
		}
	}
	return items
}

// spreadsShare reports whether a call adds up each joined row's share of something, as SUM(1.0 / o.lines) and
// SUM(o.shipping / counted.lines) do. The repeats are then what makes the shares add up to the whole.
func (s *scope) spreadsShare(call *pg.FuncCall) bool {
	all := own[*pg.ColumnRef](call.GetArgs()[0])
	for _, division := range own[*pg.A_Expr](call) {
		if operator(division) != "/" {
			continue
		}
		divisors := own[*pg.ColumnRef](division.GetRexpr())
		if len(divisors) == len(all) || slices.ContainsFunc(divisors, s.isCount) {
			return true
		}
	}
	return false
}

// isCount reports whether a reference is to a COUNT that a subquery selects.
func (s *scope) isCount(ref *pg.ColumnRef) bool {
	c, ok := s.resolve(ref)
	return ok && c.item.table == nil && slices.ContainsFunc(every[*pg.ResTarget](s.root), func(target *pg.ResTarget) bool {
		return strings.EqualFold(cmp.Or(target.GetName(), "count"), c.name) &&
			slices.ContainsFunc(own[*pg.FuncCall](target), func(call *pg.FuncCall) bool { return functionName(call) == "count" })
	})
}

// countsPartners reports whether each group holds one row of the counted item. The count is then of that row's
// partners in the join, and nobody would take it for anything else.
func (s *scope) countsPartners(counted column, keys []expression) bool {
	for _, key := range keys {
		if grouped, ok := s.resolve(key.node.GetColumnRef()); ok && grouped == counted {
			return true
		}
	}
	return !slices.Contains(s.undetermined(nil, keys), counted.item)
}

// repeats runs the query's own join to see whether some row enters one group twice. If that takes too long,
// a foreign key to the measured table decides.
func (s *scope) repeats(ctx context.Context, call *pg.FuncCall, measured, suspects []*item, keys []expression) bool {
	from, identity, ok := s.identify(measured)
	if !ok {
		return false
	}
	open := s.index(call.GetLocation()) + 1
	count := "COUNT(" + s.cut(span{open + 1, s.closer(open)}) + ")"
	// Keys are grouped by position, as a parameter in one would not be taken for the same in two places.
	var selected, positions, names []string
	for _, key := range keys {
		if key.node.GetAConst() == nil {
			name := fmt.Sprint("k", len(names))
			selected, positions, names = append(selected, key.text+" AS "+name), append(positions, fmt.Sprint(len(names)+1)), append(names, name)
		}
	}
	times := fmt.Sprintf("%s GROUP BY %s HAVING %s > 0 AND COUNT(%s) > 0",
		s.over(strings.Join(append(selected, count+" AS n"), ", "), from), strings.Join(slices.Concat(positions, identity), ", "), count, identity[0])
	test := "WHERE n > 1"
	if functionName(call) == "avg" { // which stays the same if all its rows are repeated alike
		test = "HAVING MIN(n) <> MAX(n)"
		if len(names) > 0 {
			test = "GROUP BY " + strings.Join(names, ", ") + " " + test
		}
	}
	sql := "SELECT 1 FROM (" + times + ") times " + test + " LIMIT 1"
	repeated, err := s.probe(ctx, sql, nil)
	if err != nil {
		return fault.From(err, "").Class == fault.Timeout && len(measured) == 1 &&
			slices.ContainsFunc(suspects, func(suspect *item) bool { return refersTo(suspect, measured[0]) })
	}
	return repeated.NumRows() > 0
}

// identify returns expressions that tell the items' rows apart, and a FROM clause that has them: an item without
// a primary key gets its rows numbered.
func (s *scope) identify(items []*item) (from string, identity []string, ok bool) {
	var rewritten strings.Builder
	copied := s.at(s.from.from).start
	byItem := map[*item][]string{}
	for _, it := range s.items {
		if !slices.Contains(items, it) {
			continue
		}
		if it.body.empty() || it.body.from < s.from.from || it.body.to > s.from.to || s.at(it.body.from).start < copied {
			return "", nil, false
		}
		alias := s.aliasText(it)
		if it.table != nil && len(it.table.PrimaryKey) > 0 {
			for _, name := range it.table.PrimaryKey {
				byItem[it] = append(byItem[it], alias+"."+s.syntax.Quote(name))
			}
			continue
		}
		byItem[it] = []string{alias + ".quern_row"}
		rewritten.WriteString(s.text[copied:s.at(it.body.from).start])
		fmt.Fprintf(&rewritten, "(SELECT numbered.*, ROW_NUMBER() OVER () AS quern_row FROM %s numbered)", s.cut(it.body))
		if !it.aliased {
			rewritten.WriteString(" " + alias)
		}
		copied = s.at(it.body.to - 1).end()
	}
	rewritten.WriteString(s.text[copied:s.at(s.from.to-1).end()])
	for _, it := range items {
		identity = append(identity, byItem[it]...)
	}
	return rewritten.String(), identity, true
}

// aliasText is the item's name as the query spells it.
func (s *scope) aliasText(it *item) string {
	switch next := s.at(it.body.to); {
	case !it.aliased:
		return s.at(it.body.to - 1).Text
	case next.is("AS"):
		return s.at(it.body.to + 1).Text
	default:
		return next.Text
	}
}

func (s *scope) fanOut(call *pg.FuncCall, measured *item, suspects []*item) Finding {
	var names []string
	for _, suspect := range suspects {
		if label := suspect.label(); label != "" && !slices.Contains(names, label) {
			names = append(names, label)
		}
	}
	partners := "The join"
	if len(names) > 0 {
		partners += " with " + strings.Join(names, ", ")
	}
	name := s.index(call.GetLocation())
	remedy := "aggregate before joining, or filter with EXISTS"
	if functionName(call) == "count" {
		remedy = "use COUNT(DISTINCT …), or filter with EXISTS"
	}
	message := fmt.Sprintf("%s repeats rows of %s, so %s takes some of them in more than once. If each should count once, %s.",
		partners, measured.label(), s.cut(span{name, s.closer(name+1) + 1}), remedy)
	return Finding{Code: "JOIN_FANOUT", Message: message, PrivateMessage: message, Mendable: true}
}
