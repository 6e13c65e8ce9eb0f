package duckdb

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"regexp"
	"strconv"
	"time"

	"quern/fault"
	"quern/sqlstep/internal/engine"
)

// The parent writes a request to the child's standard input, and the child answers on its standard output with a
// reply and then a table in Arrow, which may be empty. Each of the three has its length before it, in 8 bytes.
// If the request allows batches, a large result comes as several such pairs.

const maxMessageBytes = 64 << 20

type request struct {
	Catalog   bool
	SQL       string
	Arguments []argument
	TimeZone  string
	MaxRows   int
	MaxBytes  int64
	Batches   bool
}

type reply struct {
	Failure  *engine.Error
	TooLarge bool
	Tables   []engine.Table
	// More says that another batch follows. Continues says that this one follows others; without it, any that came are void.
	More, Continues bool
}

// argument is the value of one $n. With no field set it is NULL.
type argument struct {
	Bool *bool
	Int  *int64
	Text *string
}

func (a argument) value() any {
	switch {
	case a.Bool != nil:
		return *a.Bool
	case a.Int != nil:
		return *a.Int
	case a.Text != nil:
		return *a.Text
	default:
		return nil
	}
}

// bind turns each :name into $n. Values that JSON cannot carry exactly travel as text, and are cast in the query.
func bind(q engine.Query) (sql string, arguments []argument, err error) {
	var unsupported error
	sql, _, err = syntax.Bind(q.SQL, q.Params, func(n int, value any, _ string) string {
		bound, cast, ok := toArgument(value)
		if !ok {
			unsupported = fault.New(fault.SQLRejected, "a parameter must be null, a boolean, a number, a string or a time, not %T", value)
		}
		if arguments = append(arguments, bound); cast != "" {
			return fmt.Sprintf("CAST(CAST($%d AS VARCHAR) AS %s)", n, cast)
		}
		return fmt.Sprintf("($%d)", n)
	})
	return sql, arguments, cmp.Or(err, unsupported)
}

var plainDecimal = regexp.MustCompile(`^-?(\d{1,20})(?:\.(\d{1,18}))?$`)

func toArgument(value any) (bound argument, cast string, ok bool) {
	switch value := value.(type) {
	case nil:
		return argument{}, "", true
	case bool:
		return argument{Bool: &value}, "", true
	case string:
		return argument{Text: &value}, "", true
	case float64:
		return argument{Text: new(strconv.FormatFloat(value, 'g', -1, 64))}, "DOUBLE", true
	case time.Time:
		return argument{Text: new(value.UTC().Format(time.RFC3339Nano))}, "TIMESTAMPTZ", true
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return argument{Int: &whole}, "", true
		} else if parts := plainDecimal.FindStringSubmatch(value.String()); parts != nil {
			return argument{Text: new(value.String())}, fmt.Sprintf("DECIMAL(%d,%d)", len(parts[1])+len(parts[2]), len(parts[2])), true
		}
		return argument{Text: new(value.String())}, "DOUBLE", true
	}
	if number := reflect.ValueOf(value); number.CanInt() {
		return argument{Int: new(number.Int())}, "", true
	} else if number.CanUint() {
		return toArgument(json.Number(strconv.FormatUint(number.Uint(), 10)))
	}
	return argument{}, "", false
}

func writeBlock(w io.Writer, block []byte) error {
	if err := binary.Write(w, binary.LittleEndian, uint64(len(block))); err != nil {
		return err
	}
	_, err := w.Write(block)
	return err
}

func readBlock(r io.Reader, limit int64) ([]byte, error) {
	var size uint64
	if err := binary.Read(r, binary.LittleEndian, &size); err != nil {
		return nil, err
	}
	if size > uint64(limit) {
		return nil, fmt.Errorf("a message of %d bytes is beyond the limit", size)
	}
	block := make([]byte, size)
	_, err := io.ReadFull(r, block)
	return block, err
}

func writeMessage(w io.Writer, message any) error {
	block, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return writeBlock(w, block)
}

func readMessage(r io.Reader, message any) error {
	block, err := readBlock(r, maxMessageBytes)
	if err != nil {
		return err
	}
	return json.Unmarshal(block, message)
}
