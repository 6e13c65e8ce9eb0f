package sqlstep

import (
	"slices"

	"quern/sqlstep/internal/engine"
)

// syntaxes is by the name of an engine. Any other has standard SQL's.
var syntaxes = map[string]engine.Syntax{"postgres": {Postgres: true}, "duckdb": {Postgres: true}, "mysql": {MySQL: true}}

// Parameters lists the :name parameters that sql needs values for, each once and without its colon.
// engineName is that of Source.Engine. Colons in casts, slices, lambdas, struct literals, strings and comments are left out.
func Parameters(engineName, sql string) []string { return syntaxes[engineName].Parameters(sql) }

// TablesNamed lists the tables and views that sql reads by name, each once, without schema or quotes and in the case
// in which it is written. engineName is that of Source.Engine. The names of WITH queries are left out.
func TablesNamed(engineName, sql string) (names []string) {
	for _, relation := range syntaxes[engineName].Locate(sql).Relations() {
		if !slices.Contains(names, relation.Name) {
			names = append(names, relation.Name)
		}
	}
	return names
}

// Tokens splits sql into words, quoted names, strings and symbols, however malformed it is. Each stretch of white space
// and comments becomes one space. engineName is that of Source.Engine.
func Tokens(engineName, sql string) (tokens []string) {
	for token := range syntaxes[engineName].Tokens(sql) {
		if token.Kind != engine.Space {
			tokens = append(tokens, token.Text)
		} else if len(tokens) > 0 && tokens[len(tokens)-1] != " " {
			tokens = append(tokens, " ")
		}
	}
	return tokens
}
