package mysql

import (
	"context"
	"database/sql/driver"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"quern/sqlstep/internal/engine"
)

// prepareGuarded prepares sql if it only reads. The server's parser decides that it is a plain query: preparing
// runs nothing, and only a query without INTO can stand inside EXISTS. What a query can still do, it does through a
// locking clause, an assignment or a function, and those are found among its tokens.
func (e *Engine) prepareGuarded(ctx context.Context, c *conn, sql string) (driver.Stmt, error) {
	if reason := sideEffect(sql, false); reason != "" {
		return nil, engine.Reject("this one %s", reason)
	}
	// Preparing may evaluate a constant call, so stored code is cleared first.
	if err := e.clearStoredCode(ctx, c, sql); err != nil {
		return nil, err
	}
	statement, err := c.prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	nested, err := c.prepare(ctx, "SELECT EXISTS (\n"+sql+"\n)")
	if err == nil {
		return statement, nested.Close()
	}
	_ = statement.Close()
	if _, refused := errors.AsType[*mysql.MySQLError](err); refused {
		return nil, engine.Reject("the server does not take this one for a plain query")
	}
	return nil, err
}

// impure are the built-in functions, and those of common plugins, that lock, wait, write, or reach files or networks.
var impure = []string{
	"get_lock", "release_lock", "release_all_locks", "load_file", "nextval", "setval", "last_insert_id", "des_encrypt", "des_decrypt",
	"master_pos_wait", "source_pos_wait", "master_gtid_wait", "wait_for_executed_gtid_set", "sys_exec", "sys_eval", "sys_get", "sys_set",
}

var impureFamilies = []string{
	"spider_", "service_get_", "service_release_", "version_tokens_", "keyring_", "audit_", "group_replication_",
	"asynchronous_connection_", "mysql_firewall_", "mroonga_",
}

// sideEffect says what is wrong with a query or, if routine is set, with a stored routine's body.
func sideEffect(sql string, routine bool) string {
	for token := range syntax.Tokens(sql) {
		if token.Kind == engine.Space && (strings.HasPrefix(token.Text, "/*!") || strings.HasPrefix(token.Text, "/*M!") || strings.HasPrefix(token.Text, "/*+")) {
			return "holds a comment that the server would obey"
		}
	}
	tokens := append(syntax.Significant(sql), engine.Token{}, engine.Token{})
	for i, token := range tokens[:len(tokens)-2] {
		token, next := afterNumber(token), tokens[i+1]
		switch name := token.Name(); {
		case token.Is(`\`):
			return "holds a backslash outside a string"
		case next.Is("(") && isImpure(name):
			return "calls " + name + "(), which has side effects"
		case token.Is("FOR") && next.Is("UPDATE", "SHARE"), token.Is("LOCK") && next.Is("IN"):
			return "locks rows"
		case token.Is("INTO") && next.Is("OUTFILE", "DUMPFILE"):
			return "writes a file"
		case token.Is("NEXT") && next.Is("VALUE") && tokens[i+2].Is("FOR"):
			return "advances a sequence"
		case !routine && token.Is(":") && next.Is("="):
			return "assigns a variable; use a window function"
		case routine && (token.Is("KILL", "EXECUTE") || token.Is("SET", ",") && next.Is("GLOBAL", "SESSION", "PERSIST", "PERSIST_ONLY") ||
			token.Is("SET") && next.Is("@") && tokens[i+2].Is("@")):
			return "changes the server's state"
		}
	}
	return ""
}

func isImpure(function string) bool {
	return slices.Contains(impure, function) || slices.ContainsFunc(impureFamilies, func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

var leadingNumber = regexp.MustCompile(`^\d*([eE]\d+)?`)

// afterNumber drops the digits that start a word, as the server may read 1.5LOCK as a number and a keyword.
func afterNumber(token engine.Token) engine.Token {
	if token.Kind == engine.Word {
		token.Text = token.Text[len(leadingNumber.FindString(token.Text)):]
	}
	return token
}

const storedCodeSQL = `SELECT TABLE_SCHEMA, TABLE_NAME, VIEW_DEFINITION, 0 FROM information_schema.VIEWS WHERE LOWER(TABLE_NAME) IN (NAMES)
	UNION ALL SELECT ROUTINE_SCHEMA, ROUTINE_NAME, ROUTINE_DEFINITION, 1 FROM information_schema.ROUTINES WHERE ROUTINE_NAME IN (NAMES)`

// clearStoredCode follows every name in sql to the views and routines whose text the account may see.
func (e *Engine) clearStoredCode(ctx context.Context, c *conn, sql string) error {
	mentioned, cleared := map[string]bool{}, map[[2]string]bool{}
	var names []any
	for texts := []string{sql}; len(texts) > 0; {
		for _, text := range texts {
			for _, token := range syntax.Significant(text) {
				for _, name := range []string{token.Name(), afterNumber(token).Name()} {
					// Numbers are left out, as a long list of them would not fit in the look-up.
					if !mentioned[name] && name != "" && (token.Kind != engine.Word || strings.Trim(name, "0123456789") != "") {
						mentioned[name], names = true, append(names, name)
					}
				}
			}
		}
		list := strings.Repeat("?, ", len(names)) + "''"
		found, err := c.fetch(ctx, engine.CatalogQuery(strings.ReplaceAll(storedCodeSQL, "NAMES", list)), slices.Concat(names, names))
		if err != nil {
			return err
		}
		texts = nil
		for row := range found.NumRows() {
			schema, name, body := found.Text(row, 0), found.Text(row, 1), found.Text(row, 2)
			if isRoutine := found.Text(row, 3) == "1"; isRoutine && engine.Allows(e.options.AllowedFunctions, schema, name) {
				continue
			}
			if key := [2]string{schema + "." + name, body}; (schema == e.config.DBName || mentioned[strings.ToLower(schema)]) && !cleared[key] {
				if reason := sideEffect(body, true); reason != "" {
					return engine.Reject("%s %s", name, reason)
				}
				cleared[key], texts = true, append(texts, body)
			}
		}
	}
	return nil
}
