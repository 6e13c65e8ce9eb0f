package duckdb

import (
	"errors"
	"fmt"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/sqlstep/internal/engine"
)

var errTooLarge = errors.New("the result is too large")

func (db *database) query(question request) (*frame.Frame, error) {
	if err := db.enterZone(question.TimeZone); err != nil {
		return nil, err
	}
	switch err := db.guard(question.SQL); {
	case errors.Is(err, errNoTree):
		return db.pivot(question)
	case err != nil:
		return nil, err
	default:
		return db.run(question)
	}
}

// run answers a query that the guard has cleared.
func (db *database) run(question request) (*frame.Frame, error) {
	question.SQL = withoutSemicolons(question.SQL)
	arguments := make([]any, len(question.Arguments))
	for i, argument := range question.Arguments {
		arguments[i] = argument.value()
	}
	described, err := db.describe(question.SQL, arguments...)
	if err != nil {
		return nil, err
	}
	columns := make([]resultColumn, len(described))
	for i, column := range described {
		columns[i] = resultColumnOf(column)
	}
	for {
		result, err := db.fetch(question, arguments, columns)
		if !errors.Is(err, errWidened) {
			return result, err
		}
	}
}

func (db *database) enterZone(name string) error {
	if name == db.zone {
		return nil
	}
	if _, err := db.Exec("SET GLOBAL TimeZone = " + engine.QuoteText(name)); err != nil {
		return fault.New(fault.SourceUnavailable, "DuckDB cannot run in the time zone %s: %.200v", name, err)
	}
	db.zone = name
	return nil
}

func withoutSemicolons(sql string) string {
	var text strings.Builder
	for token := range syntax.Tokens(sql) {
		if token.Text != ";" {
			text.WriteString(token.Text)
		}
	}
	return text.String()
}

// describe gives the names and types of a query's columns, without running it.
func (db *database) describe(sql string, arguments ...any) (columns []engine.Column, err error) {
	rows, err := db.Query("SELECT column_name, column_type FROM (DESCRIBE "+sql+"\n)", arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // rows.Err has the cause
	for rows.Next() {
		column := engine.Column{Nullable: true}
		if err := rows.Scan(&column.Name, &column.Type); err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	return columns, rows.Err()
}

// wrap selects the query's columns in forms that the driver passes on exactly. The driver holds a whole result in
// memory before it gives the first row, so the row limit has to be in the query too.
func wrap(question request, columns []resultColumn) string {
	names, forms := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		names[i] = fmt.Sprint("c", i)
		forms[i] = fmt.Sprintf(column.form, names[i])
	}
	return fmt.Sprintf("SELECT %s FROM (%s\n) AS result(%s) LIMIT %d",
		strings.Join(forms, ", "), question.SQL, strings.Join(names, ", "), min(question.MaxRows, 1<<40)+1)
}

func (db *database) fetch(question request, arguments []any, columns []resultColumn) (*frame.Frame, error) {
	rows, err := db.Query(wrap(question, columns), arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close() //nolint:errcheck // rows.Err has the cause
	described, scanners := make([]frame.Column, len(columns)), make([]any, len(columns))
	for i := range columns {
		described[i], scanners[i] = columns[i].Column, &columns[i]
	}
	builder := engine.Batcher{Builder: frame.NewBuilder(described), MaxBytes: question.MaxBytes, MayHold: func() bool { return true }}
	db.continues = false
	if question.Batches {
		builder.Send = db.sendBatch
	}
	for i := range columns {
		columns[i].out = builder.Column(i)
	}
	for count := 0; rows.Next(); count++ {
		if count == question.MaxRows {
			return builder.Frame(true)
		}
		if err := rows.Scan(scanners...); err != nil {
			return nil, err
		}
		fits, err := builder.EndRow()
		if err != nil {
			return nil, err
		}
		if !fits {
			return nil, errTooLarge
		}
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	return builder.Frame(false)
}
