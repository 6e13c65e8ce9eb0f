package pyexec

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"
)

// keptBytes is how much of each end of a stream is kept.
const keptBytes = 32 << 10

// twoEnds keeps the start and the end of what is written to it.
type twoEnds struct {
	head, tail []byte
	total      int64
}

func (t *twoEnds) add(p []byte) {
	t.total += int64(len(p))
	n := min(len(p), keptBytes-len(t.head))
	t.head = append(t.head, p[:n]...)
	if t.tail = append(t.tail, p[n:]...); len(t.tail) > 2*keptBytes {
		t.tail = append(t.tail[:0], t.tail[len(t.tail)-keptBytes:]...)
	}
}

func (t *twoEnds) String() string {
	if t.total <= 2*keptBytes {
		return storable(append(t.head[:len(t.head):len(t.head)], t.tail...))
	}
	head, tail := wholeRunesFromStart(t.head), wholeRunesToEnd(t.tail[len(t.tail)-keptBytes:])
	return fmt.Sprintf("%s\n[… %d bytes omitted …]\n%s", storable(head), t.total-int64(len(head)+len(tail)), storable(tail))
}

// wholeRunesFromStart drops a character that the end of p cuts through.
func wholeRunesFromStart(p []byte) []byte {
	for i := len(p) - 1; i >= max(0, len(p)-utf8.UTFMax); i-- {
		if utf8.RuneStart(p[i]) {
			if !utf8.FullRune(p[i:]) {
				return p[:i]
			}
			break
		}
	}
	return p
}

// wholeRunesToEnd drops a character that the start of p cuts through.
func wholeRunesToEnd(p []byte) []byte {
	for i := 1; i < utf8.UTFMax && len(p) > 0 && !utf8.RuneStart(p[0]); i++ {
		p = p[1:]
	}
	return p
}

// storable makes bytes into text that JSON and PostgreSQL both take.
func storable(p []byte) string {
	return strings.ReplaceAll(strings.ToValidUTF8(string(p), "\uFFFD"), "\x00", "\uFFFD")
}

// outputBudget counts what a step's two streams print, and calls overrun when that passes the limit.
type outputBudget struct {
	limit   int64
	spent   atomic.Int64
	overrun func()
}

// capture collects one stream of one step.
type capture struct {
	reader, writer *os.File
	budget         *outputBudget
	kept           twoEnds
	done           chan struct{}
}

func startCapture(budget *outputBudget) (*capture, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	_ = writer.Chmod(0o622) // So that a jail of another user can reopen it as /dev/stdout.
	c := &capture{reader: reader, writer: writer, budget: budget, done: make(chan struct{})}
	go func() {
		defer close(c.done)
		if errors.Is(c.collect(reader.Read), os.ErrDeadlineExceeded) {
			c.collectBuffered()
		}
	}()
	return c, nil
}

func (c *capture) collect(read func([]byte) (int, error)) error {
	buffer := make([]byte, 4<<10)
	for {
		n, err := read(buffer)
		if n <= 0 {
			return err
		}
		c.kept.add(buffer[:n])
		if c.budget.spent.Add(int64(n)) > c.budget.limit {
			c.budget.overrun()
			return io.ErrShortBuffer
		}
		if n == len(buffer) && n < 64<<10 {
			buffer = make([]byte, 64<<10)
		}
	}
}

func (c *capture) collectBuffered() {
	if raw, err := c.reader.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = c.collect(func(p []byte) (int, error) { return unix.Read(int(fd), p) })
		})
	}
}

// finish takes what is in the pipe and no more: the step may have kept a copy of its end, so EOF may never come.
func (c *capture) finish() string {
	_ = c.reader.SetReadDeadline(time.Unix(1, 0))
	<-c.done
	_, _ = c.reader.Close(), c.writer.Close()
	return c.kept.String()
}
