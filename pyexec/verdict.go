package pyexec

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"quern/fault"
	"quern/frame"
	"quern/internal/jail"
)

// evidence is all that is known about how a step ended. Only reply comes from inside the jail.
type evidence struct {
	reply     reply
	broken    error // why there is no reply
	ended     error // why the host ended the step, if it did
	discarded bool  // the session or the pool let go of the jail
	exit      jail.Exit
	usage     jail.Usage
	printed   int64
	took      time.Duration
}

// verdict gives the step's table or its failure. What the host saw outranks what the jail said.
func (e evidence) verdict(limits Limits, stderr string) (*frame.Frame, error) {
	switch {
	case e.usage.OutOfMemory:
		return nil, memoryLimit(limits)
	case e.printed > megabytes(limits.OutputMB):
		return nil, fault.New(fault.OutputLimit, "the step printed more than the output limit of %d MB. Print less", limits.OutputMB)
	case errors.Is(e.ended, errTimedOut):
		return nil, fault.New(fault.Timeout, "the step ran longer than the time limit of %g s%s", limits.Timeout.Seconds(), e.processNote(limits))
	case e.ended != nil:
		return nil, e.ended
	case e.broken != nil:
		return nil, e.death(limits)
	case e.reply.Status == statusOK || e.reply.Status == statusOutput:
		return e.table(limits)
	default:
		return nil, e.failure(limits, stderr)
	}
}

func (e evidence) death(limits Limits) error {
	switch {
	case e.exit.Orphaned && e.took < 250*time.Millisecond:
		return errStillborn
	case e.exit.Orphaned || e.discarded:
		return fault.New(fault.Interrupted, "the sandbox was shut down while the step ran")
	case errors.Is(e.broken, errGarbled) || errors.Is(e.broken, errLingering):
		return fault.New(fault.CodeError, "%v", e.broken)
	case e.exit.Signal != 0:
		return fault.New(fault.CodeError, "the step crashed Python (signal: %v)%s", e.exit.Signal, e.processNote(limits))
	default:
		return fault.New(fault.CodeError, "the step ended Python with exit status %d", e.exit.Code)
	}
}

func (e evidence) table(limits Limits) (*frame.Frame, error) {
	if e.reply.Status == statusOutput || e.printed+e.reply.TableBytes > megabytes(limits.OutputMB) {
		return nil, fault.New(fault.OutputLimit, "the step's table and printed text take at least %.1f MB, more than the output limit of %d MB. "+
			"Aggregate, or return fewer rows or columns", (float64(e.printed)+float64(e.reply.TableBytes))/(1<<20), limits.OutputMB)
	}
	if len(e.reply.table) == 0 {
		return nil, nil
	}
	table, err := frame.ReadArrow(e.reply.table)
	if err != nil {
		return nil, fault.New(fault.CodeError, "the step's table cannot be read: %s", shorten(err.Error()))
	}
	return table, nil
}

func (e evidence) failure(limits Limits, stderr string) error {
	switch status := e.reply.Status; {
	case status == statusTruncated:
		return truncatedInput(e.reply.Message)
	case status == statusMemory:
		return memoryLimit(limits)
	case status == statusDisk, status == statusExit && noSpace.MatchString(stderr):
		return diskLimit(limits)
	case status == statusExit:
		return fault.New(fault.CodeError, "%s%s%s", e.reply.Message, complaint(stderr), e.processNote(limits))
	case status == statusError:
		return fault.New(fault.CodeError, "%s%s", e.reply.Message, e.processNote(limits))
	default:
		return fault.New(fault.CodeError, "%v", errGarbled)
	}
}

func (e evidence) processNote(limits Limits) string {
	if !e.usage.OutOfProcesses {
		return ""
	}
	return fmt.Sprintf(". It reached the limit of %d processes and threads", limits.Processes)
}

var (
	exceptionLine = regexp.MustCompile(`(?m)^[\w.]*(Error|Exception)\b.*`)
	noSpace       = regexp.MustCompile(`[Nn]o space left on device`)
)

// complaint picks the line of a program's stderr that most likely says what went wrong.
func complaint(stderr string) string {
	if found := exceptionLine.FindAllString(stderr, -1); found != nil {
		return ": " + shorten(found[len(found)-1])
	}
	if stderr = strings.TrimSpace(stderr); stderr == "" {
		return ""
	}
	return ": " + shorten(stderr[strings.LastIndexByte(stderr, '\n')+1:])
}

func memoryLimit(limits Limits) error {
	return fault.New(fault.MemoryLimit, "the step needed more than the memory limit of %d MB. Work on less data at a time, or aggregate in SQL", limits.MemoryMB)
}

func diskLimit(limits Limits) error {
	return fault.New(fault.OutputLimit, "the step's files passed the disk limit of %d MB", limits.DiskMB)
}
