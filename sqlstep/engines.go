package sqlstep

import (
	"quern/sqlstep/internal/engine"
	"quern/sqlstep/internal/mysql"
	"quern/sqlstep/internal/postgres"
	"quern/sqlstep/internal/trino"
)

func init() {
	engine.Register("postgres", postgres.Open)
	engine.Register("postgresql", postgres.Open)
	engine.Register("mysql", mysql.Open)
	engine.Register("mariadb", mysql.Open)
	engine.Register("trino", trino.Open)
}
