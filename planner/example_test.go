package planner_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"

	"quern/frame"
	"quern/planner"
	"quern/sqlstep"
	_ "quern/sqlstep/duckdb"
)

// A question on a folder of Parquet files. A server with one fixed reply stands in for the model: give NewModel the
// address of a real one, such as http://127.0.0.1:11434/v1.
func ExampleRun() {
	folder := folderOfOrders()
	defer os.RemoveAll(folder) //nolint:errcheck // an example
	db, err := sqlstep.Open("duckdb://"+folder, sqlstep.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer db.Close() //nolint:errcheck // Nothing was written.
	server := serverThatReplies(`{
		"steps": [{"name": "best", "code": "SELECT date_trunc('month', placed) AS month, sum(total) AS revenue FROM orders GROUP BY 1 ORDER BY 2 DESC"}],
		"answer": "{{best.month|%B %Y}}, with {{best.revenue|$,.2f}}."}`)
	defer server.Close()

	outcome := planner.Run(context.Background(), planner.Request{
		Question: "Which month had the most revenue?",
		Model:    planner.NewModel(planner.ModelOptions{BaseURL: server.URL, Name: "stand-in"}),
		Sources:  []planner.Source{{Name: "shop", DB: db}},
	})
	fmt.Println(outcome.Status, outcome.Answer)

	// The outcome's plan gives the answer again, with no model.
	again := planner.Run(context.Background(), planner.Request{Plan: outcome.Plan, Sources: []planner.Source{{Name: "shop", DB: db}}})
	fmt.Println(again.Status, again.Answer)
	// Output:
	// succeeded March 2024, with $9,551.50.
	// succeeded March 2024, with $9,551.50.
}

func folderOfOrders() string {
	folder, _ := os.MkdirTemp("", "tables")
	orders, _ := frame.New(
		[]frame.Column{{Name: "placed", Type: frame.Date}, {Name: "total", Type: frame.Decimal}},
		[][]any{{"2024-02-11", "120.00"}, {"2024-03-02", "9000.00"}, {"2024-03-30", "551.50"}},
	)
	file, _ := os.Create(filepath.Join(folder, "orders.parquet"))
	_ = orders.Write(file, frame.WriteOptions{Format: frame.Parquet})
	_ = file.Close()
	return folder
}

func serverThatReplies(reply string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{map[string]any{"message": map[string]string{"content": reply}}}})
	}))
}
