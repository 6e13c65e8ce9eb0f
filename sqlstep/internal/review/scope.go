package review

import (
	"cmp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgtree"
)

// item is a table, a WITH query or a subquery in a FROM clause.
type item struct {
	alias   string
	table   *engine.Table // nil unless it is in the catalog
	columns []string
	body    span // its name or its bracketed query; empty if unknown
	aliased bool
}

func (it *item) label() string {
	if it.table != nil {
		return it.table.SQLName
	}
	return it.alias
}

// column is a reference that has been traced to its item.
type column struct {
	item *item
	name string
}

// scope is one SELECT with its FROM clause resolved.
type scope struct {
	*reviewer
	clauses
	sel   *pg.SelectStmt
	items []*item
	joins []*pg.JoinExpr
}

func (r *reviewer) scope(sel *pg.SelectStmt) *scope {
	s := &scope{reviewer: r, clauses: r.clauses(sel), sel: sel}
	for _, node := range sel.GetFromClause() {
		s.addItem(node)
	}
	return s
}

func (s *scope) addItem(node *pg.Node) {
	switch from := node.GetNode().(type) {
	case *pg.Node_JoinExpr:
		s.joins = append(s.joins, from.JoinExpr)
		s.addItem(from.JoinExpr.GetLarg())
		s.addItem(from.JoinExpr.GetRarg())
	case *pg.Node_RangeVar:
		s.items = append(s.items, s.namedItem(from.RangeVar))
	case *pg.Node_RangeSubselect:
		inner := from.RangeSubselect.GetSubquery().GetSelectStmt()
		it := &item{alias: from.RangeSubselect.GetAlias().GetAliasname(), columns: outputNames(inner), aliased: true}
		if open := s.reviewer.clauses(inner).targets.from - 2; s.at(open).Text == "(" && !from.RangeSubselect.GetLateral() {
			it.body = span{open, s.closer(open) + 1}
		}
		s.items = append(s.items, it)
	default:
		s.items = append(s.items, &item{})
	}
}

func (s *scope) namedItem(name *pg.RangeVar) *item {
	first := s.index(name.GetLocation())
	it := &item{alias: cmp.Or(name.GetAlias().GetAliasname(), name.GetRelname()), aliased: name.GetAlias() != nil, body: span{first, first + 1}}
	for s.at(it.body.to).Text == "." {
		it.body.to += 2
	}
	for _, node := range s.root.GetWithClause().GetCtes() {
		// Inside its own definition, a WITH query's name still means the table.
		cte := node.GetCommonTableExpr()
		if name.GetSchemaname() == "" && cte.GetCtename() == name.GetRelname() && !slices.Contains(every[*pg.RangeVar](cte), name) {
			it.columns = outputNames(cte.GetCtequery().GetSelectStmt())
			return it
		}
	}
	if it.table = s.findTable(name); it.table != nil {
		for _, c := range it.table.Columns {
			it.columns = append(it.columns, c.Name)
		}
	}
	return it
}

func (s *scope) findTable(name *pg.RangeVar) (found *engine.Table) {
	tables := s.tables()
	for i, table := range tables {
		// An SQLName is longer than the bare name in quotes only if it is qualified.
		inSchema := strings.EqualFold(table.Schema, name.GetSchemaname()) || name.GetSchemaname() == "" && len(table.SQLName) <= len(s.syntax.Quote(table.Name))
		if inSchema && (table.Name == name.GetRelname() || found == nil && strings.EqualFold(table.Name, name.GetRelname())) {
			found = &tables[i]
		}
	}
	return found
}

func outputNames(sel *pg.SelectStmt) (names []string) {
	for sel.GetLarg() != nil {
		sel = sel.GetLarg()
	}
	for _, node := range sel.GetTargetList() {
		_, bare := pgtree.LastTwo(node.GetResTarget().GetVal().GetColumnRef().GetFields())
		names = append(names, cmp.Or(node.GetResTarget().GetName(), bare))
	}
	return names
}

func containsFold(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

// resolve traces a reference to an item of this scope.
func (s *scope) resolve(ref *pg.ColumnRef) (column, bool) {
	qualifier, name := pgtree.LastTwo(ref.GetFields())
	for _, it := range s.items {
		if name != "" && (qualifier == "" && containsFold(it.columns, name) || qualifier != "" && strings.EqualFold(qualifier, it.alias)) {
			return column{it, strings.ToLower(name)}, true
		}
	}
	return column{}, false
}

// stored finds the catalog's column behind a reference. One that comes out of a subquery is traced by its name.
func (s *scope) stored(ref *pg.ColumnRef) (table *engine.Table, found engine.Column, ok bool) {
	_, name := pgtree.LastTwo(ref.GetFields())
	var candidates []*engine.Table
	if resolved, known := s.resolve(ref); known && resolved.item.table != nil {
		candidates = append(candidates, resolved.item.table)
	} else if name != "" {
		for _, named := range every[*pg.RangeVar](s.root) {
			candidates = append(candidates, s.findTable(named))
		}
	}
	for _, candidate := range candidates {
		if candidate == nil || candidate == table {
			continue
		}
		if at := slices.IndexFunc(candidate.Columns, func(c engine.Column) bool { return strings.EqualFold(c.Name, name) }); at >= 0 {
			if table != nil {
				return nil, found, false
			}
			table, found = candidate, candidate.Columns[at]
		}
	}
	return table, found, table != nil
}

// expression is a part of the query both as a tree and as text.
type expression struct {
	node *pg.Node
	text string
}

// groupKeys lists the GROUP BY expressions, with positions and output names replaced by what they stand for.
func (s *scope) groupKeys() (keys []expression, ok bool) {
	targets, spans := s.targetExpressions(), s.list(s.group)
	if len(spans) != len(s.sel.GetGroupClause()) || len(targets) != len(s.sel.GetTargetList()) {
		return nil, false
	}
	names := outputNames(s.sel)
	for i, node := range s.sel.GetGroupClause() {
		key := expression{node, s.cut(spans[i])}
		qualifier, name := pgtree.LastTwo(node.GetColumnRef().GetFields())
		_, isInput := s.resolve(node.GetColumnRef())
		switch position := int(node.GetAConst().GetIval().GetIval()); {
		case node.GetGroupingSet() != nil:
			return nil, false
		case strings.EqualFold(key.text, "ALL"):
			return slices.DeleteFunc(targets, func(target expression) bool { return len(aggregates(target.node)) > 0 }), true
		case position >= 1 && position <= len(targets):
			key = targets[position-1]
		case name != "" && qualifier == "" && !isInput && slices.Contains(names, name):
			key = targets[slices.Index(names, name)]
		}
		keys = append(keys, key)
	}
	return keys, true
}

func (s *scope) targetExpressions() (targets []expression) {
	spans := s.list(s.targets)
	for i, node := range s.sel.GetTargetList()[:min(len(spans), len(s.sel.GetTargetList()))] {
		if node.GetResTarget().GetName() != "" {
			if spans[i].to--; s.at(spans[i].to - 1).is("AS") {
				spans[i].to--
			}
		}
		targets = append(targets, expression{node.GetResTarget().GetVal(), s.cut(spans[i])})
	}
	return targets
}

// over selects something else from the same rows. The FROM clause is given, so that a caller can alter it.
func (s *scope) over(selectList, from string) string {
	sql := s.with(s.targets.from) + " SELECT " + selectList + " FROM " + from
	if !s.where.empty() {
		sql += " WHERE " + s.cut(s.where)
	}
	return sql
}

// aggregates lists the calls of SUM, AVG and COUNT in an expression, window functions apart.
func aggregates(node *pg.Node) []*pg.FuncCall {
	return slices.DeleteFunc(own[*pg.FuncCall](node), func(call *pg.FuncCall) bool {
		return call.GetOver() != nil || !slices.Contains([]string{"sum", "avg", "count"}, functionName(call))
	})
}

func functionName(call *pg.FuncCall) string {
	_, name := pgtree.LastTwo(call.GetFuncname())
	return name
}

// selectedAggregates lists those that shape a SELECT's output.
func selectedAggregates(sel *pg.SelectStmt) (calls []*pg.FuncCall) {
	for _, node := range slices.Concat(sel.GetTargetList(), sel.GetSortClause(), []*pg.Node{sel.GetHavingClause()}) {
		calls = append(calls, aggregates(node)...)
	}
	return calls
}
