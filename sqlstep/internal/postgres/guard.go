package postgres

import (
	_ "embed"
	"sync/atomic"

	"github.com/lib/pq"

	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/pgguard"
)

//go:embed sql/definitions.sql
var definitionsSQL string

// codeVersion is what the guard knows of the database's code while its fingerprint stays the same.
type codeVersion struct {
	fingerprint string
	judge       pgguard.Judge
	uses        atomic.Int64
}

// usesPerJudge bounds the memory that ever new names can take.
const usesPerJudge = 10_000

func (e *Engine) judge(fingerprint string) *pgguard.Judge {
	current := e.code.Load()
	if current == nil || current.fingerprint != fingerprint || current.uses.Add(1) > usesPerJudge {
		current = &codeVersion{fingerprint: fingerprint, judge: pgguard.Judge{Allowed: e.options.AllowedFunctions}}
		e.code.Store(current)
	}
	return &current.judge
}

// definitions is a pgguard.Lookup.
func (c *conn) definitions(names []pgguard.Name) ([]pgguard.Definition, error) {
	var kinds, schemas, bare pq.StringArray
	for _, name := range names {
		kinds, schemas, bare = append(kinds, name.Kind), append(schemas, name.Schema), append(bare, name.Name)
	}
	rows, err := c.fetch(definitionsSQL, arrayLiteral(kinds), arrayLiteral(schemas), arrayLiteral(bare))
	if err != nil {
		return nil, err
	}
	definitions := make([]pgguard.Definition, len(rows))
	for i, row := range rows {
		text := func(column int) string {
			cell, _ := row[column].(string) // null where it does not apply, or for something dropped just now
			return cell
		}
		definitions[i] = pgguard.Definition{
			Of: names[row[0].(int64)-1], Language: text(1), Volatile: row[2] == true, Builtin: row[3] == true, Text: text(4),
			Schema: text(5), Function: text(6), Extension: text(7),
		}
	}
	return definitions, nil
}

func arrayLiteral(array pq.StringArray) any {
	text, _ := array.Value() // it cannot fail
	return text
}

// inspected is a query that is bound, and whose own text has passed the guard.
type inspected struct {
	pgguard.Statement
	sql    string
	values []any
}

func inspect(q engine.Query) (inspected, error) {
	sql, values, err := syntax.Bind(q.SQL, q.Params, placeholder)
	if err != nil {
		return inspected{}, err
	}
	statement, err := pgguard.Inspect(sql)
	return inspected{statement, sql, values}, err
}
