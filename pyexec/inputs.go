package pyexec

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"

	"golang.org/x/sys/unix"

	"quern/fault"
	"quern/frame"
)

var plainName = regexp.MustCompile(`^[\pL\pN_][\pL\pN\pM_. -]{0,199}$`)

func (s Step) validate(profile Profile) error {
	switch {
	case s.Kind != "python" && s.Kind != "shell" && s.Kind != "javascript":
		return fault.New(fault.CodeError, "a step of kind %q cannot run in a sandbox", s.Kind)
	case s.Kind != "python" && profile != Workspace:
		return fault.New(fault.CodeError, "the analysis sandbox runs only Python; a %s step needs the workspace sandbox", s.Kind)
	}
	for _, input := range s.Inputs {
		switch {
		case !plainName.MatchString(input.Name):
			return fault.New(fault.CodeError, "%q cannot be the name of an input", input.Name)
		case input.Frame == nil && input.Parquet == nil && input.Stored == nil:
			return fault.New(fault.CodeError, "the input %s has no table", input.Name)
		case input.Frame != nil && input.Frame.Truncated(), input.Stored != nil && input.Stored.Truncated():
			return truncatedInput(input.Name)
		}
	}
	for name := range s.Skills {
		if !plainName.MatchString(name) {
			return fault.New(fault.CodeError, "%q cannot be the name of a skill", name)
		}
	}
	return nil
}

func truncatedInput(name string) error {
	return fault.New(fault.RowLimit, "the table %s was cut at the row limit, so a result computed from it would be wrong. "+
		"Aggregate, filter or sample it in SQL", name)
}

// tables is a memory file that holds a Python step's inputs, for the runner to map.
type tables struct {
	file  *os.File
	spans []inputSpan
	size  int64
}

func packTables(step Step) (*tables, error) {
	fd, err := unix.MemfdCreate("inputs", unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	t := &tables{file: os.NewFile(uintptr(fd), "inputs")}
	if step.Kind == "python" {
		err = t.fill(step.Inputs, step.Limits)
	}
	if err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_GROW|unix.F_SEAL_WRITE|unix.F_SEAL_SEAL)
	}
	if err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tables) fill(inputs []Input, limits Limits) error {
	const alignment = 64
	var total int64
	for _, input := range inputs {
		total += input.size()
	}
	if total > megabytes(limits.MemoryMB) {
		return fault.New(fault.MemoryLimit, "the inputs take %d MB, more than the memory limit of %d MB. "+
			"Select fewer rows or columns, or aggregate in SQL", total>>20, limits.MemoryMB)
	}
	for _, input := range inputs {
		start, err := t.file.Seek((t.size+alignment-1)/alignment*alignment, io.SeekStart)
		if err == nil {
			err = input.pack(t.file)
		}
		if err == nil {
			t.size, err = t.file.Seek(0, io.SeekCurrent)
		}
		if err != nil {
			return fmt.Errorf("pass the input %s: %w", input.Name, err)
		}
		t.spans = append(t.spans, inputSpan{Name: input.Name, Parquet: input.Frame == nil, Offset: start, Length: t.size - start})
	}
	return nil
}

// size is about what pack writes.
func (i Input) size() int64 {
	switch {
	case i.Frame != nil:
		return i.Frame.Bytes()
	case i.Stored != nil:
		return i.Stored.FileSize()
	default:
		return int64(len(i.Parquet))
	}
}

// pack writes a Frame as Arrow, and passes Parquet on as it is.
func (i Input) pack(to io.Writer) error {
	switch {
	case i.Frame != nil:
		return buffering(to, func(to io.Writer) error { return i.Frame.Write(to, frame.WriteOptions{Format: frame.Arrow}) })
	case i.Stored != nil:
		return i.Stored.Write(to, frame.Selection{}, frame.WriteOptions{Format: frame.Parquet})
	default:
		_, err := to.Write(i.Parquet)
		return err
	}
}

func buffering(to io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(to, 32<<10)
	return errors.Join(write(buffered), buffered.Flush())
}

// close empties the file first. Its pages are charged to the host, so a jail must not be able to hoard them.
func (t *tables) close() {
	_ = t.file.Truncate(0)
	_ = t.file.Close()
}
