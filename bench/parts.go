package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/jmoiron/sqlx"
	"golang.org/x/sync/errgroup"
)

// partGroupings are what the report's eight analyses group the orders by.
var partGroupings = []string{
	"region", "quantity", "paid", "date_trunc('month', placed_at)::date", "date_trunc('quarter', placed_at)::date",
	"extract(isodow FROM placed_at)::int", "extract(hour FROM placed_at)::int", "customer_id % 10",
}

func partQuery(table, grouping string) string {
	return fmt.Sprintf("SELECT %s AS part, sum(revenue)::float8 AS value FROM %s GROUP BY 1 ORDER BY 2 DESC", grouping, table)
}

// measureReport loads a report's words, tables and charts as data. Drawing them is the browser's or the renderer's work.
func measureReport(ctx context.Context, r *rig) (rows []comparison, err error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	db, err := sqlx.Open("postgres", r.shop)
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(len(partGroupings))
	r.atEnd(func() { _ = db.Close() })
	for _, size := range []struct {
		table, rows string
		target      target
	}{{"orders", "1,000,000", within(1.5)}, {"tenth", "100,000", target{}}} {
		if err := s.saveReport(ctx, size.table); err != nil {
			return rows, err
		}
		direct := contender{name: "Its queries side by side", try: timed(func(ctx context.Context) (float64, error) { return queryParts(ctx, db, size.table) })}
		opened := contender{name: "Quern", try: timed(func(ctx context.Context) (float64, error) { return s.openReport(ctx, size.table) })}
		times, err := race(ctx, r.count(10, 1), opened, direct)
		if err != nil {
			return rows, err
		}
		rows = append(rows, comparison{"A report of eight analyses of " + size.rows + " rows", direct.name, milliseconds, times[0], times[1], size.target})
	}
	return rows, nil
}

// saveReport names the report after its table.
func (s *server) saveReport(ctx context.Context, table string) error {
	var items []object
	for i, grouping := range partGroupings {
		name := table + strconv.Itoa(i)
		plan := object{"steps": []object{{"name": "df", "kind": "sql", "code": partQuery(table, grouping)}}, "answer": "{{df.value|.2f}}"}
		if _, err := s.send(ctx, "PUT", "/v1/analyses/"+name, object{"source": "shop", "plan": plan}); err != nil {
			return err
		}
		items = append(items, object{"analysis": name})
	}
	_, err := s.send(ctx, "PUT", "/v1/reports/"+table, object{"items": items})
	return err
}

// openReport adds up the parts' answers, each of which is its largest group.
func (s *server) openReport(ctx context.Context, name string) (check float64, err error) {
	reply, err := s.send(ctx, "GET", "/v1/reports/"+name+"/result?format=json", nil)
	if err != nil {
		return 0, err
	}
	var document struct {
		Parts []struct {
			Answer, Error string
			Blocks        []any
		}
	}
	if err := json.Unmarshal(reply, &document); err != nil {
		return 0, err
	}
	for _, part := range document.Parts {
		largest, err := strconv.ParseFloat(part.Answer, 64)
		if err != nil || len(part.Blocks) == 0 {
			return 0, fmt.Errorf("a part has the answer %q, %d blocks and the error %q", part.Answer, len(part.Blocks), part.Error)
		}
		check += largest
	}
	return check, nil
}

func queryParts(ctx context.Context, db *sqlx.DB, table string) (check float64, err error) {
	results := make([][]struct {
		Part  any
		Value float64
	}, len(partGroupings))
	group, ctx := errgroup.WithContext(ctx)
	for i, grouping := range partGroupings {
		group.Go(func() error { return db.SelectContext(ctx, &results[i], partQuery(table, grouping)) })
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	for _, groups := range results {
		check += groups[0].Value
	}
	return check, nil
}
