// Package pyexec runs untrusted code on tables, each session in a jail of its own.
//
// A [Pool] keeps a preloaded Python and forks jails from it ahead of need, so a fresh one costs milliseconds.
// A [Session] runs steps in one jail and keeps their variables and files. A step that fails returns a *fault.Error
// whose class says whether the code, a limit or the host was the cause.
package pyexec

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"time"

	"quern/frame"
	"quern/internal/domain"
)

// Profile chooses what code may do inside the same walls.
type Profile string

const (
	// Analysis runs Python with the libraries already loaded. It can start no program and load no native code.
	Analysis Profile = "analysis"
	// Workspace also runs shell and JavaScript steps, and any program of its runtime.
	Workspace Profile = "workspace"
)

// Step is one piece of code and what it works on.
type Step struct {
	Kind   string // "python", the default; in a workspace also "shell" and "javascript"
	Code   string
	Inputs []Input
	Params map[string]any // the dict params in Python, and JSON in $QUERN_PARAMS otherwise
	Limits Limits
	Skills map[string]fs.FS // each is read-only at /skills/NAME

	// TimeZone is the zone of "now" and "today" in the sandbox, and of the step's table; nil means UTC.
	// Each input shows its instants in its own frame's zone.
	TimeZone *time.Location
}

// Input is a table, given as one of Frame, Parquet and Stored. Python sees a DataFrame of this name. Shell and JavaScript
// see NAME.csv and NAME.parquet in /inputs, and in the working directory unless a file there has that name.
type Input struct {
	Name    string
	Frame   *frame.Frame
	Parquet []byte
	Stored  *frame.Stored // goes into the jail piece by piece, so the host never holds it
}

// Limits bound one step. A zero field takes the default.
type Limits struct {
	Timeout   time.Duration // wall clock; 30 s
	MemoryMB  int           // on top of the libraries; 512
	CPUCores  float64       // 1
	OutputMB  int           // all that is printed, and the table; 10
	DiskMB    int           // the working directory and /tmp together; 256, or 512 in a workspace
	Processes int           // threads count too; 128
}

func (l Limits) withDefaults(profile Profile) Limits {
	disk := 256
	if profile == Workspace {
		disk = 512
	}
	return Limits{
		Timeout:   cmp.Or(max(l.Timeout, 0), 30*time.Second),
		MemoryMB:  cmp.Or(max(l.MemoryMB, 0), 512),
		CPUCores:  cmp.Or(max(l.CPUCores, 0), 1),
		OutputMB:  cmp.Or(max(l.OutputMB, 0), 10),
		DiskMB:    cmp.Or(max(l.DiskMB, 0), disk),
		Processes: cmp.Or(max(l.Processes, 0), 128),
	}
}

func megabytes(n int) int64 { return int64(n) << 20 }

// Outcome is what a step left, whether or not it failed.
type Outcome struct {
	Table           *frame.Frame // nil if the step gave none
	Stdout, Stderr  string       // valid UTF-8; long output keeps its two ends
	Restarted       bool         // the variables of earlier steps were gone when this one began
	Files           []File       // made or changed by the step; empty without a FileStore
	PeakMemoryBytes int64
	OutputBytes     int64
	CPUTime         time.Duration // zero if the step crashed or ran out of memory
}

// FileStore keeps a session's working directory beyond the life of its jail. Paths are relative and use slashes.
type FileStore interface {
	List(ctx context.Context) ([]File, error)
	Open(ctx context.Context, path string) (io.ReadCloser, error)
	Save(ctx context.Context, path string, content io.Reader) (File, error)
	Remove(ctx context.Context, path string) error
}

// File is one version of a stored file.
type File = domain.File
