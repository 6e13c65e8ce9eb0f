// Package pgtree parses SQL with PostgreSQL's own parser, and walks the tree.
package pgtree

import (
	"errors"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// maxDepth keeps the parser's C code, which recurses without a check, far from the end of its stack.
const maxDepth = 4000

// ErrTooDeep refuses a statement before it is parsed.
var ErrTooDeep = errors.New("the query chains or nests more than 4,000 operators, joins or unions")

// Parse returns the statements of sql.
func Parse(sql string) ([]*pg.Node, error) {
	if len(sql) > maxDepth && depthBound(sql) > maxDepth {
		return nil, ErrTooDeep
	}
	tree, err := pg.Parse(sql)
	if err != nil {
		return nil, err
	}
	statements := make([]*pg.Node, len(tree.GetStmts()))
	for i, raw := range tree.GetStmts() {
		statements[i] = raw.GetStmt()
	}
	return statements, nil
}

// depthBound overestimates the depth of sql's tree from its tokens.
func depthBound(sql string) int {
	scan, err := pg.Scan(sql)
	if err != nil {
		return 0 // the parser will stop at the same place, before it writes a tree
	}
	// Within one pair of brackets, joins and unions chain across commas and operators do not.
	type level struct{ clauses, operators, longest, inner int }
	depth := func(l level) int { return 1 + l.clauses + l.longest + l.inner }
	levels := []level{{}}
	for _, token := range scan.GetTokens() {
		top := &levels[len(levels)-1]
		switch kind := token.GetToken(); {
		case kind == pg.Token_ASCII_40 || kind == pg.Token_ASCII_91:
			levels = append(levels, level{})
		case (kind == pg.Token_ASCII_41 || kind == pg.Token_ASCII_93) && len(levels) > 1:
			levels = levels[:len(levels)-1]
			parent := &levels[len(levels)-1]
			parent.inner = max(parent.inner, depth(*top))
		case kind == pg.Token_ASCII_44:
			top.operators = 0
		case slices.Contains(chainingClauses, kind):
			top.clauses++
		case token.GetKeywordKind() == pg.KeywordKind_NO_KEYWORD && !slices.Contains(operands, kind), slices.Contains(chainingKeywords, kind):
			top.operators++
			top.longest = max(top.longest, top.operators)
		}
	}
	return depth(levels[0])
}

var (
	chainingClauses  = []pg.Token{pg.Token_UNION, pg.Token_INTERSECT, pg.Token_EXCEPT, pg.Token_JOIN}
	chainingKeywords = []pg.Token{
		pg.Token_IS, pg.Token_ISNULL, pg.Token_NOTNULL, pg.Token_COLLATE, pg.Token_AT, pg.Token_OPERATOR,
		pg.Token_IN_P, pg.Token_NOT, pg.Token_CASE, pg.Token_ANY, pg.Token_ALL, pg.Token_SOME,
	}
	// An equals sign is here because it does not chain, and long lists of conditions are full of them.
	operands = []pg.Token{pg.Token_IDENT, pg.Token_ICONST, pg.Token_FCONST, pg.Token_SCONST, pg.Token_ASCII_46, pg.Token_ASCII_61}
)

// Walk visits root and every message below it, parents first. When visit returns false, the children are skipped.
// It follows every field, so a kind of node that nobody thought of cannot hide another.
func Walk(root proto.Message, visit func(proto.Message) bool) {
	message := root.ProtoReflect()
	if !message.IsValid() {
		return
	}
	if _, wrapper := root.(*pg.Node); wrapper {
		if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
			Walk(message.Get(field).Message().Interface(), visit)
		}
		return
	}
	if !visit(root) {
		return
	}
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Kind() != protoreflect.MessageKind || !message.Has(field):
		case field.IsList():
			list := message.Get(field).List()
			for j := range list.Len() {
				Walk(list.Get(j).Message().Interface(), visit)
			}
		default:
			Walk(message.Get(field).Message().Interface(), visit)
		}
	}
}

// LastTwo reads the end of a dotted name. A part that is missing, or is a star, is empty.
func LastTwo(parts []*pg.Node) (qualifier, name string) {
	for _, part := range parts {
		qualifier, name = name, part.GetString_().GetSval()
	}
	return qualifier, name
}
