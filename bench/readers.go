package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/jmoiron/sqlx"
)

func selecting(query string) object {
	return object{"source": "shop", "plan": object{"steps": []object{{"name": "df", "kind": "sql", "code": query}}}}
}

// storeResult runs a query, and returns the path of its result.
func (s *server) storeResult(ctx context.Context, query string) (string, error) {
	run, err := s.finish(ctx, selecting(query))
	return "/v1/runs/" + run.ID + "/steps/df/result", err
}

// readCSV downloads a table without holding it, and checks its count of rows.
func (s *server) readCSV(ctx context.Context, path string, rows int) error {
	response, err := s.open(ctx, "GET", path+"?format=csv", "", nil)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	var lines lineCounter
	if _, err := io.Copy(&lines, response.Body); err != nil {
		return err
	}
	if int(lines) != rows+1 {
		return fmt.Errorf("%s has %d lines, for %d rows", path, lines, rows)
	}
	return nil
}

type lineCounter int

func (c *lineCounter) Write(text []byte) (int, error) {
	*c += lineCounter(bytes.Count(text, []byte("\n")))
	return len(text), nil
}

// readPage checks that a page of a table whose first column numbers its rows from 1 is the right one.
func (s *server) readPage(ctx context.Context, path string, offset int) error {
	reply, err := s.send(ctx, "GET", fmt.Sprintf("%s?limit=50&offset=%d", path, offset), nil)
	if err != nil {
		return err
	}
	var page struct{ Rows [][]any }
	if err := json.Unmarshal(reply, &page); err != nil {
		return err
	}
	if len(page.Rows) != 50 || page.Rows[0][0] != float64(offset+1) {
		return fmt.Errorf("the page at %d is wrong: %.300s", offset, reply)
	}
	return nil
}

func measurePage(ctx context.Context, r *rig) ([]comparison, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	var contenders []contender
	for _, rows := range []int{r.bulkRows(), 1000} {
		path, err := s.storeResult(ctx, fmt.Sprint("SELECT * FROM orders ORDER BY id LIMIT ", rows))
		if err != nil {
			return nil, err
		}
		contenders = append(contenders, s.paging(path, rows, r.count(300, 30)))
	}
	times, err := race(ctx, r.count(5, 1), contenders...)
	if err != nil {
		return nil, err
	}
	work := "A page of 50 from " + r.bulkName() + ", the server's processor time"
	return []comparison{{work, "A page from 1,000 rows", milliseconds, times[0], times[1], within(5)}}, nil
}

// paging reads pages from all over a table. Processor time is counted in hundredths of a second, so it takes many.
func (s *server) paging(path string, rows, pages int) contender {
	return contender{name: "Quern", try: func(ctx context.Context) (trial, error) {
		before, err := s.metric(ctx, "process_cpu_seconds_total")
		for i := 0; i < pages && err == nil; i++ {
			err = s.readPage(ctx, path, (rows-50)*i/pages)
		}
		if err != nil {
			return trial{}, err
		}
		after, err := s.metric(ctx, "process_cpu_seconds_total")
		return trial{Figure: (after - before) / float64(pages)}, err
	}}
}

// measureDownload gives each size a server of its own, so that neither inherits the other's heap.
func measureDownload(ctx context.Context, r *rig) ([]comparison, error) {
	var peaks []samples
	for _, rows := range []int{10 * r.bulkRows(), r.bulkRows()} {
		s, err := r.startServer(ctx)
		if err != nil {
			return nil, err
		}
		if err := s.setLimits(ctx, object{"max_rows": rows, "query_timeout_seconds": 600}); err != nil {
			return nil, err
		}
		path, err := s.storeResult(ctx, fmt.Sprintf("SELECT n, n %% 1000 AS kind, 'row ' || n AS label FROM (SELECT generate_series(1, %d) AS n) numbers", rows))
		if err != nil {
			return nil, err
		}
		peak, err := s.peakDuring(func() error { return s.readCSV(ctx, path, rows) })
		if err != nil {
			return nil, err
		}
		peaks = append(peaks, samples{peak})
	}
	work := fmt.Sprintf("A CSV download of %d rows, the server's peak memory", 10*r.bulkRows())
	return []comparison{{work, "A tenth of the rows", megabytes, peaks[0], peaks[1], within(1.2)}}, nil
}

// saveAnalysis returns the path that polls it.
func (s *server) saveAnalysis(ctx context.Context, name string, run object, maxAge int) (string, error) {
	_, err := s.send(ctx, "PUT", "/v1/analyses/"+name, object{"source": run["source"], "plan": run["plan"], "max_age_seconds": maxAge})
	return "/v1/analyses/" + name + "/result", err
}

func measurePolls(ctx context.Context, r *rig) ([]comparison, error) {
	const pollers, regions = 8, 8
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	var contenders []contender
	for _, kind := range []struct{ maxAge, polls int }{{3600, r.count(2000, 16)}, {0, r.count(80, 8)}} {
		path, err := s.saveAnalysis(ctx, fmt.Sprint("age-", kind.maxAge), analysis("recent"), kind.maxAge)
		if err != nil {
			return nil, err
		}
		poll := timed(func(ctx context.Context) (float64, error) { return 0, s.readCSV(ctx, path, regions) })
		contenders = append(contenders, crowd(contender{name: "Quern", try: poll}, pollers, kind.polls))
	}
	rates, err := race(ctx, r.count(3, 1), contenders...)
	if err != nil {
		return nil, err
	}
	return []comparison{{"Polls of a fresh result", "Polls that rerun it", pollsASecond, rates[0], rates[1], better(20)}}, nil
}

// measureStreams counts the store's transactions while one run sleeps in its query.
func measureStreams(ctx context.Context, r *rig) ([]comparison, error) {
	s, err := r.startServer(ctx)
	if err != nil {
		return nil, err
	}
	if err := s.setLimits(ctx, object{"query_timeout_seconds": 600}); err != nil {
		return nil, err
	}
	run, err := s.start(ctx, selecting("SELECT pg_sleep(500)::text"))
	if err != nil {
		return nil, err
	}
	r.atEnd(func() { _, _ = s.send(ctx, "POST", "/v1/runs/"+run.ID+"/cancel", nil) })
	without, err := r.transactionRate(ctx, s.store)
	if err != nil {
		return nil, err
	}
	streams := r.count(300, 10)
	for range streams {
		response, err := s.open(ctx, "GET", "/v1/runs/"+run.ID+"/events", "", nil)
		if err != nil {
			return nil, err
		}
		r.atEnd(func() { _ = response.Body.Close() })
	}
	with, err := r.transactionRate(ctx, s.store)
	if err != nil {
		return nil, err
	}
	work := fmt.Sprint(streams, " idle event streams, store transactions a second")
	return []comparison{{work, "None open", calls, samples{with}, samples{without}, within(2)}}, nil
}

// transactionRate first waits out the ten seconds for which an idle connection may hold its statistics back.
func (r *rig) transactionRate(ctx context.Context, database string) (float64, error) {
	db, err := sqlx.Open("postgres", r.postgres.URL("postgres"))
	if err != nil {
		return 0, err
	}
	defer func() { _ = db.Close() }()
	var counts [2]float64
	interval := time.Duration(r.count(11, 2)) * time.Second
	for i := range counts {
		time.Sleep(interval)
		err := db.GetContext(ctx, &counts[i], "SELECT xact_commit + xact_rollback FROM pg_stat_database WHERE datname = $1", database)
		if err != nil {
			return 0, fmt.Errorf("count the store's transactions: %w", err)
		}
	}
	return (counts[1] - counts[0]) / interval.Seconds(), nil
}
