package pgguard

import (
	"encoding/json"
	"regexp"
	"strings"

	pg "github.com/pganalyze/pg_query_go/v6"

	"quern/sqlstep/internal/pgtree"
)

// addSQLFunction checks the CREATE FUNCTION statement of a function in SQL, in either style of body.
func (r *references) addSQLFunction(definition string) {
	statements, err := pgtree.Parse(definition)
	if err != nil || len(statements) != 1 {
		r.refuse("cannot be checked")
		return
	}
	function := statements[0].GetCreateFunctionStmt()
	r.add(function.GetSqlBody())
	for _, option := range function.GetOptions() {
		if option.GetDefElem().GetDefname() == "as" {
			_, body := pgtree.LastTwo(option.GetDefElem().GetArg().GetList().GetItems())
			r.addSQL(body)
		}
	}
}

// rowType matches a declaration that the parser, having no catalog, does not know to have fields.
// No quote, comment mark or bracket is matched, so replacing it can hide no call.
var rowType = regexp.MustCompile(`(?i) [\w.]+%ROWTYPE\b`)

// addPLpgSQLFunction checks every statement and expression in a PL/pgSQL function.
func (r *references) addPLpgSQLFunction(definition string) {
	var tree any
	text, err := pg.ParsePlPgSqlToJSON(rowType.ReplaceAllString(definition, " record"))
	if err == nil {
		err = json.Unmarshal([]byte(text), &tree)
	}
	if err != nil {
		r.refuse("cannot be checked (%v)", err)
		return
	}
	r.addPLpgSQL(tree)
}

func (r *references) addPLpgSQL(tree any) {
	switch node := tree.(type) {
	case []any:
		for _, child := range node {
			r.addPLpgSQL(child)
		}
	case map[string]any:
		for key, child := range node {
			fields, _ := child.(map[string]any)
			switch key {
			case "PLpgSQL_stmt_dynexecute", "PLpgSQL_stmt_dynfors", "dynquery":
				r.refuse("builds SQL at run time with EXECUTE, which cannot be checked")
			case "PLpgSQL_expr":
				query, _ := fields["query"].(string)
				mode, _ := fields["parseMode"].(float64)
				r.addSQL(asStatement(query, int(mode)))
			case "PLpgSQL_type":
				name, _ := fields["typname"].(string)
				r.note(Type, "", strings.Trim(name[strings.LastIndex(name, ".")+1:], `"[] `))
			default:
				r.addPLpgSQL(child)
			}
		}
	}
}

// asStatement makes a whole statement of a PL/pgSQL fragment. The modes are the parser's RawParseMode.
func asStatement(fragment string, mode int) string {
	const statement, expression = 0, 2
	if mode == statement {
		return fragment
	}
	if scan, err := pg.Scan(fragment); mode > expression && err == nil {
		for _, token := range scan.GetTokens() {
			if token.GetToken() == pg.Token_COLON_EQUALS || token.GetToken() == pg.Token_ASCII_61 {
				return "SELECT " + fragment[:token.GetStart()] + "," + fragment[token.GetEnd():]
			}
		}
	}
	return "SELECT " + fragment
}
