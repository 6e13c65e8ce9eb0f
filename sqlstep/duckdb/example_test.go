package duckdb_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"quern/frame"
	"quern/sqlstep"
	_ "quern/sqlstep/duckdb"
)

func Example() {
	dir, _ := os.MkdirTemp("", "tables")
	defer os.RemoveAll(dir) //nolint:errcheck // an example
	orders, _ := frame.New([]frame.Column{{Name: "units", Type: frame.Integer}}, [][]any{{3}, {4}})
	file, _ := os.Create(filepath.Join(dir, "orders.parquet"))
	_ = orders.Write(file, frame.WriteOptions{Format: frame.Parquet})
	_ = file.Close()

	source, err := sqlstep.Open("duckdb://"+dir, sqlstep.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer source.Close() //nolint:errcheck // an example
	result, err := source.Query(context.Background(), sqlstep.Query{SQL: "SELECT sum(units) FROM orders"})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(result.Value(0, 0))
	// Output: 7
}
