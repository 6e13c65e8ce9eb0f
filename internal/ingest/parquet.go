package ingest

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"quern/internal/ingest/grid"
	"quern/internal/jail"
)

// A Parquet file is checked in a child process, because its decoders allocate whatever the file declares,
// and running out of memory or stack cannot be recovered from.
const (
	checkerName   = "quern-parquet-check"
	checkerMemory = 1 << 30
)

// verdict is what the checker writes to its standard output.
type verdict struct {
	Table    Table
	Warnings []Warning
	Refusal  *Error
}

func init() {
	if len(os.Args) > 0 && os.Args[0] == checkerName {
		if err := runChecker(os.NewFile(3, "upload")); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

func runChecker(file *os.File) error {
	var limits grid.Options
	info, err := file.Stat()
	if err := errors.Join(err, json.NewDecoder(os.Stdin).Decode(&limits), jail.BecomeReader(checkerMemory)); err != nil {
		return err
	}
	answer, err := inspectParquet(io.NewSectionReader(file, 0, info.Size()), limits)
	if err != nil && !errors.As(err, &answer.Refusal) {
		answer.Refusal = &Error{Message: fmt.Sprintf("the Parquet file is damaged, cut short or encrypted (%.200s)", err.Error())}
	}
	return json.NewEncoder(os.Stdout).Encode(answer)
}

func isParquet(file io.ReaderAt) bool {
	var magic [5]byte
	_, _ = file.ReadAt(magic[:], 0)
	return string(magic[:4]) == "PAR1" && (magic[4] < ' ' || magic[4] > '~') || string(magic[:4]) == "PARE" && magic[4] < '\t'
}

// copyParquet keeps a Parquet file as it is, once it has been checked.
func (u *upload) copyParquet(file *os.File) error {
	correction, corrected := u.options.Corrections[u.stem]
	misfits := correction.HeaderRow != nil && *correction.HeaderRow != 0 || len(correction.Types) > 0
	if misfits && !u.options.Inherited {
		return grid.Unreadable("a Parquet file states its own columns and types; use CAST in a query to change one")
	}
	answer, err := u.askChecker(file)
	if err != nil {
		return err
	} else if answer.Refusal != nil {
		return answer.Refusal
	}
	answer.Table.Name = u.stem
	u.result.Tables = []Table{answer.Table}
	u.result.Warnings = append(u.result.Warnings, (&warnings{list: answer.Warnings}).forTable(u.stem, "")...)
	if misfits {
		u.warnOfDropped(u.stem, "a Parquet file states its own columns and types")
	} else if corrected {
		u.result.Corrections[u.stem] = correction
	}
	return u.create(u.stem, func(table io.Writer) error {
		_, err := io.Copy(table, file)
		return err
	})
}

func (u *upload) askChecker(file *os.File) (answer verdict, err error) {
	limits, err := json.Marshal(u.limits())
	if err != nil {
		return answer, err
	}
	var report, complaint bytes.Buffer
	checker := &exec.Cmd{Stdin: bytes.NewReader(limits), Stdout: &report, Stderr: &complaint, ExtraFiles: []*os.File{file}}
	exited, err := jail.StartReader(checker, checkerName, u.outDir)
	if err != nil {
		return answer, fmt.Errorf("start the check of a Parquet file: %w", err)
	}
	defer context.AfterFunc(u.ctx, func() { _ = checker.Process.Kill() })()
	defer jail.WatchMemory(checker.Process, func(resident int64) bool { return resident <= checkerMemory })()
	err = <-exited
	const crashed, killed = 2, -1
	if code := checker.ProcessState.ExitCode(); code == crashed || code == killed {
		return answer, grid.Unreadable("the Parquet file is damaged, or needs more than %d MB to be read", checkerMemory>>20)
	} else if err != nil {
		return answer, fmt.Errorf("check a Parquet file: %w: %.200s", err, complaint.String())
	}
	decoder := json.NewDecoder(&report)
	decoder.UseNumber()
	err = decoder.Decode(&answer)
	return answer, errors.Join(err, u.ctx.Err())
}
