package sqlstep

import (
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/postgres"
)

func init() {
	engine.Register("postgres", postgres.Open)
	engine.Register("postgresql", postgres.Open)
}
