package sqlstep_test

import (
	"context"
	"fmt"

	"quern/sqlstep"
)

// The guard refuses a write before anything is sent, so this example needs no server.
func ExampleSource_Query() {
	source, err := sqlstep.Open("postgres://reader@localhost/shop", sqlstep.Options{})
	if err != nil {
		panic(err)
	}
	defer source.Close() //nolint:errcheck // Nothing was written.

	_, err = source.Query(context.Background(), sqlstep.Query{
		SQL:    "WITH gone AS (DELETE FROM orders WHERE placed < :day RETURNING id) SELECT count(*) FROM gone",
		Params: map[string]any{"day": "2024-01-01"},
	})
	fmt.Println(err)
	// Output: SQL_REJECTED: only one read-only query may run: this one holds a statement of the kind DELETE
}

func ExampleRedact() {
	fmt.Println(sqlstep.Redact("mysql://reader:sesame@localhost/shop"))
	// Output: mysql://reader:xxxxx@localhost/shop
}
