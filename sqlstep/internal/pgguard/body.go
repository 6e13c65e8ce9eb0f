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
	text, err := r.parsePLpgSQL(rowType.ReplaceAllString(definition, " record"))
	if err == nil {
		err = json.Unmarshal([]byte(text), &tree)
	}
	if err != nil {
		r.refuse("cannot be checked (%v)", err)
		return
	}
	r.addPLpgSQL(tree)
}

var unknownField = regexp.MustCompile(`^"([\pL\pN_$][\pL\pN_$ ]*(?:\.[\pL\pN_ ]+)+)" is not a known variable`)

// parsePLpgSQL gets past assignments to a field, as in band.low := 1. The parser has no catalog, so it takes a variable
// of a composite type for one without fields. Each such name is cut short, and noted as all else that it could be.
func (r *references) parsePLpgSQL(definition string) (string, error) {
	for {
		tree, err := pg.ParsePlPgSqlToJSON(definition)
		if err == nil {
			return tree, nil
		}
		match := unknownField.FindStringSubmatch(err.Error())
		if match == nil {
			return "", err
		}
		parts := strings.Split(match[1], ".")
		owner, field := parts[len(parts)-2], parts[len(parts)-1]
		const notName = `[^\pL\pN_$]`
		spelling := func(name string) string {
			return `(?:"` + regexp.QuoteMeta(name) + `"|(?i:` + regexp.QuoteMeta(name) + `))`
		}
		dotted := regexp.MustCompile(`(` + notName + spelling(owner) + `)\s*\.\s*` + spelling(field) + `(` + notName + `)`)
		shortened := dotted.ReplaceAllString(definition, "$1 $2")
		if shortened == definition {
			return "", err
		}
		definition = shortened
		for _, spelt := range []string{field, strings.ToLower(field)} { // it was matched in any case
			r.note(valueField, "", spelt)
			for _, kind := range []string{Function, Relation, Type} {
				r.note(kind, owner, spelt)
			}
		}
	}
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
