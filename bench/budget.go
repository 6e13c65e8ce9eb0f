package main

import (
	"context"
	"fmt"
	"io"
	"mime/multipart"
	"strings"

	"golang.org/x/sync/errgroup"
)

const (
	budgetMB        = 1024
	budgetAllowance = 1536 << 20
	crowdSize       = 16
	// wideSQL gives rows of 200 bytes.
	wideSQL = "SELECT n, md5(n::text) AS code, repeat(' and so on', 16) || n AS note FROM (SELECT generate_series(1, %d) AS n) numbers"
)

// heavy is honest work that would take several gigabytes if it held its tables whole.
type heavy struct {
	*server
	rows      int
	cellBytes int
}

// measureBudget runs each workload once, checks its rows, and reports the peak of the server with its DuckDB children.
func measureBudget(ctx context.Context, r *rig) (rows []comparison, err error) {
	s, err := r.startServer(ctx, fmt.Sprint("QUERN_MEMORY_MB=", budgetMB))
	if err != nil {
		return nil, err
	}
	if err := s.setLimits(ctx, object{"concurrent_runs": crowdSize, "query_timeout_seconds": 600, "upload_mb": 512}); err != nil {
		return nil, err
	}
	h := heavy{server: s, rows: r.bulkRows(), cellBytes: r.count(4<<20, 100<<10)}
	for _, workload := range []struct {
		name string
		run  func(context.Context) error
	}{
		{"One plan of 8 large steps", h.manySteps},
		{"16 large runs", h.manyRuns},
		{"16 polls of a large analysis", h.manyPolls},
		{"16 CSV downloads", h.manyDownloads},
		{"64 clients that stop reading", h.stalledClients},
		{"100 rows of 4 MB, with lists and follow-ups", h.longRows},
		{"8 large queries on an upload", h.uploadQueries},
	} {
		peak, err := s.peakDuring(func() error { return workload.run(ctx) })
		if err != nil {
			return rows, fmt.Errorf("%s, at a peak of %.0f MB: %w", workload.name, peak/1e6, err)
		}
		work := workload.name + ", peak memory on a budget of 1 GiB"
		rows = append(rows, comparison{work, "The allowance", megabytes, samples{peak}, samples{budgetAllowance}, within(1)})
	}
	return rows, nil
}

func together(count int, work func(i int) error) error {
	var group errgroup.Group
	for i := range count {
		group.Go(func() error { return work(i) })
	}
	return group.Wait()
}

func (h heavy) wide() string { return fmt.Sprintf(wideSQL, h.rows) }

// runWhole checks the count and the last page of each step's table, and then deletes the run to spare the disk.
func (h heavy) runWhole(ctx context.Context, request object) error {
	run, err := h.finish(ctx, request)
	if err != nil {
		return err
	}
	for _, step := range run.Steps {
		if step.Result.RowCount != h.rows {
			return fmt.Errorf("step %s has %d rows, not %d", step.Name, step.Result.RowCount, h.rows)
		}
		if err := h.readPage(ctx, "/v1/runs/"+run.ID+"/steps/"+step.Name+"/result", h.rows-50); err != nil {
			return err
		}
	}
	_, err = h.send(ctx, "DELETE", "/v1/runs/"+run.ID, nil)
	return err
}

func (h heavy) manySteps(ctx context.Context) error {
	var steps []object
	for i := range 8 {
		steps = append(steps, object{"name": fmt.Sprint("step", i), "kind": "sql", "code": h.wide()})
	}
	return h.runWhole(ctx, object{"source": "shop", "plan": object{"steps": steps}})
}

func (h heavy) manyRuns(ctx context.Context) error {
	return together(crowdSize, func(int) error { return h.runWhole(ctx, selecting(h.wide())) })
}

func (h heavy) manyPolls(ctx context.Context) error {
	path, err := h.saveAnalysis(ctx, "wide", selecting(h.wide()), 0)
	if err != nil {
		return err
	}
	return together(crowdSize, func(int) error { return h.readCSV(ctx, path, h.rows) })
}

func (h heavy) manyDownloads(ctx context.Context) error {
	path, err := h.storeResult(ctx, h.wide())
	if err != nil {
		return err
	}
	return together(crowdSize, func(int) error { return h.readCSV(ctx, path, h.rows) })
}

// stalledClients checks that pages and runs go on beside downloads that nobody reads.
func (h heavy) stalledClients(ctx context.Context) error {
	path, err := h.storeResult(ctx, h.wide())
	if err != nil {
		return err
	}
	stalled, leave := context.WithCancel(ctx)
	defer leave()
	for range 64 {
		go func() {
			if response, err := h.open(stalled, "GET", path+"?format=csv", "", nil); err == nil {
				<-stalled.Done()
				_ = response.Body.Close()
			}
		}()
	}
	return h.runWhole(ctx, selecting(h.wide()))
}

func (h heavy) longRows(ctx context.Context) error {
	id, err := h.newConversation(ctx)
	if err != nil {
		return err
	}
	long := selecting(fmt.Sprintf("SELECT n, repeat(md5(n::text), %d) AS body FROM generate_series(1, 100) n", h.cellBytes/32))
	if _, err := h.finish(ctx, with(long, "conversation", id)); err != nil {
		return err
	}
	err = together(4, func(int) error {
		response, err := h.open(ctx, "GET", "/v1/conversations/"+id+"/runs", "", nil)
		if err != nil {
			return err
		}
		defer func() { _ = response.Body.Close() }()
		size, err := io.Copy(io.Discard, response.Body)
		if err == nil && size < 100*int64(h.cellBytes) {
			return fmt.Errorf("the list of runs has only %d bytes", size)
		}
		return err
	})
	if err != nil {
		return err
	}
	cite := object{"steps": []object{{"name": "one", "kind": "sql", "code": "SELECT 1"}}, "answer": "{{df.n[-1]}}"}
	return together(4, func(int) error {
		run, err := h.finish(ctx, object{"source": "shop", "conversation": id, "plan": cite})
		if err == nil && run.Answer != "100" {
			return fmt.Errorf("a follow-up answered %q", run.Answer)
		}
		return err
	})
}

func (h heavy) uploadQueries(ctx context.Context) error {
	content, writer := io.Pipe()
	defer func() { _ = content.Close() }()
	form := multipart.NewWriter(writer)
	go func() { _ = writer.CloseWithError(h.writeUpload(form)) }()
	response, err := h.open(ctx, "POST", "/v1/sources/files/files", form.FormDataContentType(), content)
	if err != nil {
		return err
	}
	_ = response.Body.Close()
	return together(8, func(int) error { return h.runWhole(ctx, with(selecting("SELECT * FROM wide"), "source", "files")) })
}

func (h heavy) writeUpload(form *multipart.Writer) error {
	file, err := form.CreateFormFile("file", "wide.csv")
	if err != nil {
		return err
	}
	text, note := []byte("n,code,note\n"), strings.Repeat(" and so on", 16)
	for n := 1; n <= h.rows; n++ {
		if text = fmt.Appendf(text, "%d,code %027x,note%s %d\n", n, n*7919, note, n); len(text) < 1<<20 && n < h.rows {
			continue
		}
		if _, err := file.Write(text); err != nil {
			return err
		}
		text = text[:0]
	}
	return form.Close()
}
