package pyexec

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/fault"
	"quern/frame"
)

func framed(body string, table []byte) []byte {
	return append(append(binary.LittleEndian.AppendUint32(nil, uint32(len(body))), body...), table...)
}

// Whatever a jail sends, the verdict is a table within the limit or a failure that is the step's own.
func FuzzReply(f *testing.F) {
	var table bytes.Buffer
	require.NoError(f, oneColumn(f, frame.Text, "a", nil).Write(&table, frame.WriteOptions{Format: frame.Arrow}))
	f.Add(framed(fmt.Sprintf(`{"status": "ok", "table_bytes": %d}`, table.Len()), table.Bytes()))
	f.Add(framed(`{"status": "ok", "table_bytes": -1}`, nil))
	f.Add(framed(`{"status": "output", "table_bytes": 9223372036854775807}`, nil))
	f.Add(framed(`{"status": "error", "message": "\u0000\ud800`+strings.Repeat("é", 3000)+`"}`, nil))
	f.Add(framed(`{"status": "more"}`, nil))
	f.Add([]byte{0xff, 0xff, 0xff, 0xff})
	limits := Limits{OutputMB: 1}.withDefaults(Analysis)
	f.Fuzz(func(t *testing.T, sent []byte) {
		var seen evidence
		seen.reply, seen.broken = readReply(bytes.NewReader(sent), megabytes(limits.OutputMB), nil)
		require.LessOrEqual(t, int64(len(seen.reply.table)), megabytes(limits.OutputMB))
		if _, err := seen.verdict(limits, ""); err != nil {
			failure := fault.From(err, fault.SandboxUnavailable)
			require.True(t, failure.Class.Repairable(), failure)
			require.True(t, utf8.ValidString(failure.Message) && !strings.Contains(failure.Message, "\x00"))
			require.Less(t, len(failure.Message), 4*maxMessageBytes)
		}
	})
}

func TestLongOutputAccountsForEveryByte(t *testing.T) {
	gap := regexp.MustCompile(`(?s)^(.*)\n\[… (\d+) bytes omitted …\]\n(.*)$`)
	rapid.Check(t, func(t *rapid.T) {
		unit := rapid.StringOfN(rapid.RuneFrom([]rune("aé€😀")), 1, 5, -1).Draw(t, "unit")
		text := strings.Repeat(unit, rapid.IntRange(0, 5*keptBytes/len(unit)).Draw(t, "count"))
		var kept twoEnds
		for rest := []byte(text); len(rest) > 0; {
			n := min(len(rest), 997*rapid.IntRange(1, 80).Draw(t, "write"))
			kept.add(rest[:n])
			rest = rest[n:]
		}
		if len(text) <= 2*keptBytes {
			require.Equal(t, text, kept.String())
			return
		}
		parts := gap.FindStringSubmatch(kept.String())
		omitted, _ := strconv.Atoi(parts[2])
		require.True(t, strings.HasPrefix(text, parts[1]) && strings.HasSuffix(text, parts[3]))
		require.Equal(t, len(text), len(parts[1])+omitted+len(parts[3]))
	})
}
