package pyexec

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"quern/frame"
)

// The host and the runner take turns on a stream socket. A message is a 4-byte little-endian length and that much JSON.
// A step's request carries three descriptors: stdout, stderr, and a memory file that holds the input tables.
// A reply is followed by the Arrow stream of its table. The other side is quern_runner/serve.py.

type request struct {
	Kind        string         `json:"kind"`
	Code        string         `json:"code"`
	Params      map[string]any `json:"params"`
	Inputs      []inputSpan    `json:"inputs"`
	OutputLimit int64          `json:"output_limit"`
	TimeZone    string         `json:"time_zone"` // an IANA name, or an offset such as +05:30
}

type inputSpan struct {
	Name    string `json:"name"`
	Parquet bool   `json:"parquet"`
	Offset  int64  `json:"offset"`
	Length  int64  `json:"length"`
}

// reply is the runner's account of a step. The step's code can forge it, which gains it nothing that printing or
// raising would not.
type reply struct {
	Status     string `json:"status"`
	Message    string `json:"message"`
	TableBytes int64  `json:"table_bytes"`
	table      []byte
}

const (
	statusOK        = "ok"
	statusMore      = "more"      // a rehearsal has further exercises
	statusError     = "error"     // Message is the exception
	statusExit      = "exit"      // a shell or JavaScript step exited non-zero
	statusMemory    = "memory"    // an allocation was refused
	statusDisk      = "disk"      // a write found no space
	statusOutput    = "output"    // the table, of TableBytes, was too large to send
	statusTruncated = "truncated" // the input named in Message was cut by the row limit

	maxReplyBytes   = 64 << 10
	maxMessageBytes = 2000
)

// zoneName spells a zone as the runner finds it in a table.
func zoneName(zone *time.Location) string {
	return cmp.Or(new(frame.Frame).In(zone).Head(0).TimeZone, "UTC")
}

var errGarbled = errors.New("the step garbled the sandbox's reply")

func (b *box) send(r request, files ...*os.File) error {
	body, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return b.Send(append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...), files...)
}

// readReply reads hostile bytes. It allocates no more than maxReplyBytes and tableLimit, whatever they declare.
// It calls makeRoom, which may be nil, before it reads a table.
func readReply(from io.Reader, tableLimit int64, makeRoom func(tableBytes int64) error) (reply, error) {
	var length uint32
	if err := binary.Read(from, binary.LittleEndian, &length); err != nil {
		return reply{}, err
	}
	if length > maxReplyBytes {
		return reply{}, errGarbled
	}
	body := make([]byte, length)
	if _, err := io.ReadFull(from, body); err != nil {
		return reply{}, err
	}
	var r reply
	if json.Unmarshal(body, &r) != nil || r.TableBytes < 0 || (r.Status == statusOK && r.TableBytes > tableLimit) {
		return reply{}, errGarbled
	}
	r.Message = shorten(r.Message)
	if r.Status != statusOK {
		return r, nil
	}
	if makeRoom != nil {
		if err := makeRoom(r.TableBytes); err != nil {
			return reply{}, err
		}
	}
	r.table = make([]byte, r.TableBytes)
	_, err := io.ReadFull(from, r.table)
	return r, err
}

func shorten(message string) string {
	if len(message) <= maxMessageBytes {
		return storable([]byte(message))
	}
	const half = maxMessageBytes / 2
	return fmt.Sprintf("%s … %s", storable(wholeRunesFromStart([]byte(message[:half]))), storable(wholeRunesToEnd([]byte(message[len(message)-half:]))))
}
