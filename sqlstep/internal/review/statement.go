package review

import (
	"slices"
	"sort"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgtree"
)

// statement is a query's text, its tokens without spaces and comments, and its tree.
type statement struct {
	text   string
	syntax engine.Syntax
	tokens []token
	root   *pg.SelectStmt
}

type token struct {
	engine.Token
	start int
	depth int // of brackets; a bracket itself is outside the pair
}

func (t token) end() int { return t.start + len(t.Text) }

func (t token) is(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.EqualFold(t.Text, text) })
}

// span is a range of tokens, from inclusive and to exclusive.
type span struct{ from, to int }

func (s span) empty() bool { return s.from >= s.to }

func parse(sql string, syntax engine.Syntax, params map[string]any) (*statement, bool) {
	s := &statement{text: sql, syntax: syntax}
	start, depth := 0, 0
	for next := range syntax.Tokens(sql) {
		if next.Text == ")" || next.Text == "]" {
			depth--
		}
		if next.Kind != engine.Space {
			s.tokens = append(s.tokens, token{next, start, depth})
		}
		if next.Text == "(" || next.Text == "[" {
			depth++
		}
		start += len(next.Text)
	}
	statements, err := pgtree.Parse(s.asPostgres(params))
	if err != nil || len(statements) != 1 {
		return nil, false
	}
	s.root = statements[0].GetSelectStmt()
	return s, s.root != nil
}

// at is the ith token, or an empty one beyond either end.
func (s *statement) at(i int) token {
	if i < 0 || i >= len(s.tokens) {
		return token{start: len(s.text), depth: -1}
	}
	return s.tokens[i]
}

// asPostgres rewrites the commonest forms of other dialects, keeping every token at its offset.
func (s *statement) asPostgres(params map[string]any) string {
	out := []byte(strings.Repeat(" ", len(s.text)))
	for i := 0; i < len(s.tokens); i++ {
		current, next := s.at(i), s.at(i+1)
		text := current.Text
		_, isParam := params[next.Text]
		switch {
		case text == ":" && isParam && next.start == current.end():
			text, i = "$1", i+1
		case s.syntax.MySQL && current.Kind == engine.QuotedName:
			text = strings.ReplaceAll(text, "`", `"`)
		case s.syntax.MySQL && current.Kind == engine.String && len(text) > 1:
			text = "'" + strings.Repeat("x", len(text)-2) + "'"
		case current.is("INTERVAL") && next.Kind == engine.Word && s.at(i+2).is("DAY", "WEEK", "MONTH", "QUARTER", "YEAR", "HOUR", "MINUTE"):
			text, i = "0", i+2
		case current.is("ALL") && s.at(i-1).is("BY"):
			text = "0"
		case current.is("TRY_CAST"):
			text = "CAST"
		}
		copy(out[current.start:], text)
	}
	return string(out)
}

// index is the token at a location in the tree.
func (s *statement) index(location int32) int {
	return sort.Search(len(s.tokens), func(i int) bool { return s.tokens[i].end() > int(location) })
}

func (s *statement) cut(part span) string {
	if part.empty() {
		return ""
	}
	return s.text[s.at(part.from).start:s.at(part.to-1).end()]
}

// closer is the bracket that closes the one at open.
func (s *statement) closer(open int) int {
	i := open + 1
	for s.at(i).depth > s.at(open).depth && i < len(s.tokens) {
		i++
	}
	return i
}

// list splits a span at its outermost commas.
func (s *statement) list(whole span) (items []span) {
	from := whole.from
	for i := from; i <= whole.to && !whole.empty(); i++ {
		if i == whole.to || s.at(i).Text == "," && s.at(i).depth == s.at(whole.from).depth {
			items, from = append(items, span{from, i}), i+1
		}
	}
	return items
}

// clauses locates the parts of a plain SELECT, each without its keywords.
type clauses struct{ targets, from, where, group span }

func (s *statement) clauses(sel *pg.SelectStmt) (found clauses) {
	if len(sel.GetTargetList()) == 0 {
		return found
	}
	first := s.index(sel.GetTargetList()[0].GetResTarget().GetLocation())
	depth, current := s.at(first).depth, &found.targets
	current.from = first
	for i := first; ; i++ {
		t := s.at(i)
		current.to = i
		switch {
		case t.depth < depth || i >= len(s.tokens):
			return found
		case t.depth > depth, s.at(i-1).is(".", "AS", ":"):
		case t.is("FROM") && !s.at(i-1).is("DISTINCT"):
			found.from.from, current = i+1, &found.from
		case t.is("WHERE"):
			found.where.from, current = i+1, &found.where
		case t.is("GROUP") && s.at(i+1).is("BY"):
			found.group.from, current = i+2, &found.group
		case t.is(";", "HAVING", "WINDOW", "ORDER", "LIMIT", "OFFSET", "FETCH", "UNION", "INTERSECT", "EXCEPT"):
			return found
		}
	}
}

// with is the statement's WITH clause, cut down to the queries that are defined before the given token.
func (s *statement) with(before int) string {
	end := 0
	for _, node := range s.root.GetWithClause().GetCtes() {
		i := s.index(node.GetCommonTableExpr().GetLocation())
		for i < len(s.tokens) && (s.at(i).Text != "(" || !s.at(i-1).is("AS", "MATERIALIZED")) {
			i++
		}
		if closer := s.closer(i); closer < before {
			end = closer + 1
		}
	}
	return s.cut(span{s.index(s.root.GetWithClause().GetLocation()), end})
}

// every lists the nodes of one type below root, nested queries included.
func every[T proto.Message](root proto.Message) []T { return gather[T](root, true) }

// own lists the nodes of one type in an expression, leaving out nested queries.
func own[T proto.Message](root proto.Message) []T { return gather[T](root, false) }

func gather[T proto.Message](root proto.Message, nested bool) (found []T) {
	pgtree.Walk(root, func(message proto.Message) bool {
		if node, ok := message.(T); ok {
			found = append(found, node)
		}
		_, isQuery := message.(*pg.SelectStmt)
		return nested || !isQuery
	})
	return found
}
