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
		case input.Frame == nil && input.Parquet == nil:
			return fault.New(fault.CodeError, "the input %s has no table", input.Name)
		case input.Frame != nil && input.Frame.Truncated():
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
		if total += int64(len(input.Parquet)); input.Frame != nil {
			total += input.Frame.Bytes()
		}
	}
	if total > megabytes(limits.MemoryMB) {
		return fault.New(fault.MemoryLimit, "the inputs take %d MB, more than the memory limit of %d MB. "+
			"Select fewer rows or columns, or aggregate in SQL", total>>20, limits.MemoryMB)
	}
	for _, input := range inputs {
		start, err := t.file.Seek((t.size+alignment-1)/alignment*alignment, io.SeekStart)
		if err == nil {
			err = input.write(t.file, frame.Arrow)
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

// write encodes a Frame in the given format, and passes Parquet on as it is.
func (i Input) write(to io.Writer, format frame.Format) error {
	if i.Frame == nil {
		_, err := to.Write(i.Parquet)
		return err
	}
	buffered := bufio.NewWriterSize(to, 32<<10)
	return errors.Join(i.Frame.Write(buffered, frame.WriteOptions{Format: format, Raw: true}), buffered.Flush())
}

// close empties the file first. Its pages are charged to the host, so a jail must not be able to hoard them.
func (t *tables) close() {
	_ = t.file.Truncate(0)
	_ = t.file.Close()
}
