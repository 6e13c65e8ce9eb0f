package postgres

import (
	_ "embed"
	"sync/atomic"

	"github.com/lib/pq"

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
		current = &codeVersion{fingerprint: fingerprint}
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
	literal := func(array pq.StringArray) any {
		text, _ := array.Value() // it cannot fail
		return text
	}
	rows, err := c.fetch(definitionsSQL, literal(kinds), literal(schemas), literal(bare))
	if err != nil {
		return nil, err
	}
	definitions := make([]pgguard.Definition, len(rows))
	for i, row := range rows {
		text, _ := row[4].(string) // null for something dropped just now
		definitions[i] = pgguard.Definition{
			Of: names[row[0].(int64)-1], Language: row[1].(string), Volatile: row[2] == true, Builtin: row[3] == true, Text: text,
		}
	}
	return definitions, nil
}
