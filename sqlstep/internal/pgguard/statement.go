// Package pgguard decides whether a PostgreSQL query only reads. It checks the query's own tree, and then, through
// the catalog, every function, view, operator, type and row policy that the query can reach.
package pgguard

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"
	"google.golang.org/protobuf/proto"

	"quern/fault"
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgtree"
)

// The kinds of Name.
const (
	Function = "function"
	Relation = "relation"
	Operator = "operator"
	Type     = "type"
	// (value).name calls a function of one argument if value has no such field, and row.name one that takes a row.
	valueField = "value field"
	rowField   = "row field"
	// An operator is known only by its symbol, so = stands for every extension's =. Its function's argument types are
	// not followed to their casts, or one cast that cannot be cleared would bar every comparison.
	operatorFunction = "operator function"
)

// Name is something that a statement refers to. Without a Schema it stands for that name in any schema.
type Name struct{ Kind, Schema, Name string }

// secretCatalogs hold password hashes or connection strings, which pg_read_all_data could read.
var secretCatalogs = []string{"pg_authid", "pg_shadow", "pg_user_mapping", "pg_user_mappings", "pg_subscription"}

// Statement is what Inspect learns of a query.
type Statement struct {
	// Names must still be cleared by a Judge.
	Names []Name
	// MayBeLong guesses at many rows: the query selects from something, with no GROUP BY and no small LIMIT.
	MayBeLong bool
}

// Inspect refuses anything but one reading statement.
func Inspect(sql string) (Statement, error) {
	statements, err := pgtree.Parse(sql)
	if syntax, ok := errors.AsType[*parser.Error](err); ok {
		message := syntax.Message + engine.Position(sql, syntax.Cursorpos)
		return Statement{}, &engine.Error{Fault: fault.New(fault.SQLError, "%s", message), Private: message}
	}
	if err != nil {
		return Statement{}, engine.Reject("%v", err)
	}
	if len(statements) != 1 {
		return Statement{}, engine.Reject("the text holds %d statements", len(statements))
	}
	var found references
	found.add(statements[0])
	if found.refusal != "" {
		return Statement{}, engine.Reject("this one %s", found.refusal)
	}
	for _, name := range found.names {
		if name.Kind == Relation && slices.Contains(secretCatalogs, name.Name) {
			return Statement{}, engine.Reject("%s holds credentials", name.Name)
		}
	}
	query := statements[0].GetSelectStmt()
	short := len(query.GetGroupClause()) > 0 || query.GetLimitCount().GetAConst() != nil && query.GetLimitCount().GetAConst().GetIval().GetIval() <= 1000
	return Statement{Names: found.names, MayBeLong: len(query.GetFromClause()) > 0 && !short}, nil
}

// references gathers what statements refer to, and the first reason to refuse them.
type references struct {
	names   []Name
	seen    map[Name]bool
	refusal string // continues "this one …"
	// runsAsOwner says that they are the body of a SECURITY DEFINER function.
	runsAsOwner bool
}

func (r *references) refuse(format string, args ...any) {
	if r.refusal == "" {
		r.refusal = fmt.Sprintf(format, args...)
	}
}

func (r *references) note(kind, schema, name string) {
	key := Name{kind, schema, name}
	if name == "" || r.seen[key] {
		return
	}
	if r.seen == nil {
		r.seen = map[Name]bool{}
	}
	r.seen[key] = true
	r.names = append(r.names, key)
}

func (r *references) noteDotted(kind string, parts []*pg.Node) {
	schema, name := pgtree.LastTwo(parts)
	r.note(kind, schema, name)
}

func (r *references) addSQL(sql string) {
	statements, err := pgtree.Parse(sql)
	if err != nil {
		r.refuse("holds SQL that cannot be checked")
	}
	for _, statement := range statements {
		r.add(statement)
	}
}

func (r *references) add(statement *pg.Node) {
	var fields [][2]string
	var scalars []string // the alias of a function in FROM may stand for a plain value, and not for a row
	pgtree.Walk(statement, func(message proto.Message) bool {
		switch node := message.(type) {
		case *pg.ColumnRef:
			if qualifier, name := pgtree.LastTwo(node.GetFields()); qualifier != "" {
				fields = append(fields, [2]string{qualifier, name})
			}
		case *pg.RangeFunction:
			scalars = append(scalars, node.GetAlias().GetAliasname())
		default:
			r.checkStatement(message)
			r.noteNames(message)
		}
		return true
	})
	for _, field := range fields {
		if slices.Contains(scalars, field[0]) || slices.Contains(scalars, "") {
			r.note(valueField, "", field[1])
		} else {
			r.note(rowField, "", field[1])
		}
	}
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

func (r *references) checkStatement(message proto.Message) {
	switch node := message.(type) {
	case *pg.SelectStmt, *pg.VariableShowStmt, *pg.ReturnStmt:
	case *pg.IntoClause:
		r.refuse("makes a table with INTO")
	case *pg.LockingClause:
		r.refuse("locks rows with FOR UPDATE or FOR SHARE")
	case *pg.ExplainStmt:
		for _, option := range node.GetOptions() {
			if option.GetDefElem().GetDefname() == "analyze" {
				r.refuse("is EXPLAIN ANALYZE; plain EXPLAIN is allowed")
			}
		}
	default:
		if kind, ok := strings.CutSuffix(string(message.ProtoReflect().Descriptor().Name()), "Stmt"); ok {
			r.refuse("holds a statement of the kind %s", strings.ToUpper(wordStart.ReplaceAllString(kind, " $0")))
		}
	}
}

func (r *references) noteNames(message proto.Message) {
	switch node := message.(type) {
	case *pg.FuncCall:
		r.noteDotted(Function, node.GetFuncname())
		r.addQueryArguments(node)
	case *pg.RangeVar:
		r.note(Relation, node.GetSchemaname(), node.GetRelname())
	case *pg.A_Expr:
		r.noteDotted(Operator, node.GetName())
	case *pg.SubLink:
		r.noteDotted(Operator, node.GetOperName())
	case *pg.SortBy:
		r.noteDotted(Operator, node.GetUseOp())
	case *pg.TypeName:
		r.noteDotted(Type, node.GetNames())
	case *pg.A_Indirection:
		for _, step := range node.GetIndirection() {
			r.note(valueField, "", step.GetString_().GetSval())
		}
	}
}

// addQueryArguments checks the queries that tablefunc's crosstab takes as text.
func (r *references) addQueryArguments(call *pg.FuncCall) {
	if _, name := pgtree.LastTwo(call.GetFuncname()); !takesQueries(name) {
		return
	}
	for _, argument := range call.GetArgs() {
		if cast := argument.GetTypeCast(); cast != nil && cast.GetTypeName().GetNames()[0].GetString_().GetSval() == "text" {
			argument = cast.GetArg() // as the server prints a view
		}
		if argument.GetAConst() == nil {
			r.refuse("gives crosstab a query that is not a plain string")
		} else if query := argument.GetAConst().GetSval(); query != nil {
			r.addSQL(query.GetSval())
		}
	}
}

func takesQueries(function string) bool {
	return slices.Contains([]string{"crosstab", "crosstab2", "crosstab3", "crosstab4"}, function)
}
