package store

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"quern/frame"
	"quern/internal/refusal"
)

// Result says where a step's whole table is.
type Result struct {
	StepID    string `db:"id"`
	TenantID  string `db:"tenant_id"`
	Name      string
	Truncated bool
	Expired   bool
	Size      int64
	Chunked   bool
	// Whole is the Parquet file, if it is so small that it came with the rest.
	Whole []byte
}

const resultColumns = `s.id, s.tenant_id, s.name, s.truncated, home.results_expired AS expired, s.table_bytes IS NOT NULL AS chunked,
	coalesce(s.table_bytes, octet_length(s.parquet), 0) AS size, CASE WHEN octet_length(s.parquet) <= 262144 THEN s.parquet END AS whole`

// Result finds a step by id, or the latest by name, in a run that the caller may read or else in its history,
// as a figure can come from there.
func (s *Store) Result(ctx context.Context, caller Caller, runID, step string) (Result, error) {
	return s.result(ctx, named("step", step)+" in "+named("run", runID), `
		SELECT `+resultColumns+`
		FROM runs r JOIN runs home ON home.thread_id = r.thread_id AND home.seq <= r.seq JOIN steps s ON s.run_id = home.id
		WHERE `+readableRun+` AND r.id = $3 AND (s.id::text = $4 OR s.name = $4)
		ORDER BY home.seq DESC, s.position DESC LIMIT 1`, caller.TenantID, caller.Owner(), storable(runID), storable(step))
}

// StepResult finds the table of a step that the caller's right to has been checked.
func (s *Store) StepResult(ctx context.Context, tenantID, stepID string) (Result, error) {
	return s.result(ctx, named("step", stepID), `
		SELECT `+resultColumns+` FROM steps s JOIN runs home ON home.id = s.run_id WHERE s.tenant_id = $1 AND s.id = $2`, tenantID, stepID)
}

func (s *Store) result(ctx context.Context, what, query string, args ...any) (Result, error) {
	result, err := one[Result](ctx, s.db, what, query, args...)
	switch {
	case err != nil:
		return result, err
	case result.Expired:
		return result, result.gone()
	case result.Size == 0:
		return result, refusal.New(refusal.NotFound, "Step %q has no table.", result.Name)
	}
	return result, nil
}

func (r Result) gone() error {
	return refusal.New(refusal.Gone, "The table of step %q has expired. Run the step again.", r.Name)
}

// ReadResult reads a table's Parquet file. Each read fetches only the bytes that it asks for, until ctx ends.
func (s *Store) ReadResult(ctx context.Context, result Result) *io.SectionReader {
	if result.Whole != nil {
		return io.NewSectionReader(bytes.NewReader(result.Whole), 0, result.Size)
	}
	return io.NewSectionReader(resultReader{ctx: ctx, store: s, result: result}, 0, result.Size)
}

// OpenResult reads no more than a table's footer.
func (s *Store) OpenResult(ctx context.Context, result Result) (*frame.Stored, error) {
	table, err := frame.OpenParquet(s.ReadResult(ctx, result), result.Size)
	return table, failed("open the table of step "+result.Name, err)
}

// OpenStepTable is StepResult and OpenResult.
func (s *Store) OpenStepTable(ctx context.Context, tenantID, stepID string) (*frame.Stored, error) {
	result, err := s.StepResult(ctx, tenantID, stepID)
	if err != nil {
		return nil, err
	}
	return s.OpenResult(ctx, result)
}

type resultReader struct {
	ctx    context.Context
	store  *Store
	result Result
}

// Neither column is compressed, so PostgreSQL reads only the part that substring takes.
var (
	sliceOfColumn = `SELECT substring(parquet FROM $3::int + 1 FOR $4::int) FROM steps WHERE tenant_id = $1 AND id = $2 AND parquet IS NOT NULL`
	sliceOfChunks = fmt.Sprintf(`
		SELECT substring(data FROM ($3::bigint %% %[1]d)::int + 1 FOR $4::int) FROM step_chunks c JOIN steps s ON s.id = c.step_id
		WHERE s.tenant_id = $1 AND s.id = $2 AND c.position = ($3::bigint / %[1]d)::int`, chunkSize)
)

func (r resultReader) ReadAt(into []byte, offset int64) (n int, err error) {
	query := sliceOfColumn
	if r.result.Chunked {
		query = sliceOfChunks
	}
	for n < len(into) {
		piece, err := optional[[]byte](r.ctx, r.store.db, "the table of step "+r.result.Name, query,
			r.result.TenantID, r.result.StepID, offset+int64(n), min(len(into)-n, chunkSize))
		if err != nil {
			return n, err
		}
		if piece == nil || len(*piece) == 0 {
			return n, r.result.gone()
		}
		n += copy(into[n:], *piece)
	}
	return n, nil
}
