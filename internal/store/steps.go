package store

import (
	"context"
	"io"

	"github.com/jmoiron/sqlx"

	"quern/frame"
	"quern/internal/domain"
)

// PreviewBytes bounds the rows that are kept with a step. Any more of them are read from its table.
const PreviewBytes = 64 << 10

// storedStep is a step's body, with the preview that the query has put beside it.
type storedStep struct {
	domain.Step
	Preview *frame.Page `json:"preview"`
}

// stepWithPreview is the JSON of a storedStep, of the steps row s.
const stepWithPreview = `CASE WHEN s.preview IS NULL THEN s.body ELSE left(s.body, -1) || ',"preview":' || s.preview || '}' END`

func (s storedStep) step() domain.Step {
	if s.Preview != nil {
		s.Result = s.Preview
	}
	return s.Step
}

// splitStep encodes a step without its rows, and apart from it the first of those.
func splitStep(step domain.Step) (body string, preview *string, err error) {
	if step.Result != nil {
		rows, err := jsonText(step.Result.Within(PreviewBytes))
		if err != nil {
			return "", nil, failed("encode a step's rows", err)
		}
		bare := *step.Result
		bare.Rows = [][]any{}
		step.Result, preview = &bare, &rows
	}
	body, err = jsonText(step)
	return body, preview, failed("encode a step", err)
}

// RecordStep commits a step's start or end together with its event and its whole table.
// writeTable writes that as Parquet, and is nil if there is none to keep.
func (s *Store) RecordStep(ctx context.Context, claim Claim, step domain.Step, writeTable func(io.Writer) error) error {
	event := StepEnded
	if step.Status == domain.Running {
		event = StepStarted
	}
	var rowCount *int
	truncated := false
	if step.Result != nil {
		rowCount, truncated = &step.Result.RowCount, step.Result.Truncated
	}
	if claim.Request.Transient {
		step = withoutResults(step)
	}
	body, preview, err := splitStep(step)
	if err != nil {
		return err
	}
	table := &tableWriter{ctx: ctx, store: s, stepID: step.ID}
	defer table.abandon()
	if writeTable != nil {
		if err := writeTable(table); err != nil {
			return failed("store the table of step "+step.Name, err)
		}
	}
	// A run is accepted while there is any room, so that a small table never fails it.
	if table.tx != nil {
		if err := checkRoom(ctx, table.tx, claim.TenantID, claim.Limits, table.size()); err != nil {
			return err
		}
	}
	return table.commit(func(db sqlx.ExecerContext, whole any, chunkedBytes *int64) error {
		return record(ctx, db, claim, "", `step AS (
				INSERT INTO steps (id, run_id, tenant_id, owner, position, name, kind, error_class, duration_ms, peak_memory, output_bytes,
					row_count, truncated, body, parquet, cpu_ms, table_bytes, preview)
				SELECT $3, id, tenant_id, owner, last_event, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17 FROM r
				ON CONFLICT (id) DO UPDATE SET error_class = $7, duration_ms = $8, peak_memory = $9, output_bytes = $10,
					row_count = $11, truncated = $12, body = $13, parquet = $14, cpu_ms = $15, table_bytes = $16, preview = $17
			)
			INSERT INTO events (run_id, seq, tenant_id, owner, kind, step_id) SELECT id, last_event, tenant_id, owner, $4, $3 FROM r`,
			step.ID, event, storable(step.Name), step.Kind, errorClass(step.Error), step.DurationMS, step.PeakMemoryBytes, step.OutputBytes,
			rowCount, truncated, body, whole, step.CPUMS, chunkedBytes, preview)
	})
}

// tableWriters bounds the connections that large tables hold while they are written, so that requests still get one.
var tableWriters = make(chan struct{}, 6)

// tableWriter holds one chunk. Most tables fit in it, and are stored by the step's own statement. A larger one begins a transaction.
type tableWriter struct {
	ctx    context.Context
	store  *Store
	stepID string

	chunk    []byte
	position int
	tx       *sqlx.Tx
}

func (w *tableWriter) Write(data []byte) (int, error) {
	for rest := data; len(rest) > 0; {
		if len(w.chunk) == chunkSize {
			if err := w.flush(); err != nil {
				return 0, err
			}
		}
		n := min(len(rest), chunkSize-len(w.chunk))
		w.chunk, rest = append(w.chunk, rest[:n]...), rest[n:]
	}
	return len(data), nil
}

func (w *tableWriter) flush() (err error) {
	if w.tx == nil {
		tableWriters <- struct{}{}
		if w.tx, err = w.store.db.BeginTxx(w.ctx, nil); err != nil {
			<-tableWriters
			return failed("begin to store a table", err)
		}
	}
	err = exec(w.ctx, w.tx, "store a chunk", `INSERT INTO step_chunks VALUES ($1, $2, $3)`, w.stepID, w.position, w.chunk)
	w.chunk, w.position = w.chunk[:0], w.position+1
	return err
}

func (w *tableWriter) size() int64 { return int64(w.position)*chunkSize + int64(len(w.chunk)) }

// commit calls recordStep with the whole of a small table, or with the size of one that is in chunks.
func (w *tableWriter) commit(recordStep func(db sqlx.ExecerContext, whole any, chunkedBytes *int64) error) error {
	switch {
	case w.tx == nil && w.chunk == nil:
		return recordStep(w.store.db, nil, nil)
	case w.tx == nil:
		return recordStep(w.store.db, w.chunk, nil)
	}
	size := w.size()
	if err := w.flush(); err != nil {
		return err
	}
	if err := recordStep(w.tx, nil, &size); err != nil {
		return err
	}
	return failed("commit a table", w.tx.Commit())
}

// abandon undoes what has not been committed.
func (w *tableWriter) abandon() {
	if w.tx != nil {
		_ = w.tx.Rollback()
		<-tableWriters
	}
}
