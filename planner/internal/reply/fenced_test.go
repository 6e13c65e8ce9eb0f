package reply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCode(t *testing.T) {
	for _, c := range []struct {
		text, kind, want string
		cutOff           bool
	}{
		{text: "~sql\nSELECT 1\n~", kind: "sql", want: "SELECT 1"},
		{text: "Here:\r\n~PostgreSQL\r\nSELECT 1\r\n~\r\nIt counts.", kind: "sql", want: "SELECT 1"},
		{text: "~sql SELECT 1~", kind: "sql", want: "SELECT 1"},
		{text: "~\nWITH t AS (SELECT 1) TABLE t\n~", kind: "sql", want: "WITH t AS (SELECT 1) TABLE t"},
		{text: "select 1", kind: "sql", want: "select 1"},
		{text: "~sql\nSELECT 1", kind: "sql", want: "SELECT 1"},
		{text: "~sql\nSELECT 1\n~ No, rather:\n~sql\nSELECT 2\n~", kind: "sql", want: "SELECT 2"},
		{text: "<think>~sql\nSELECT 1\n~</think>~sql\nSELECT 2\n~", kind: "sql", want: "SELECT 2"},
		{text: "~sql\nSELECT 1\n~\n~py\nresult = 1\n~", kind: "python", want: "result = 1"},
		{text: "~sql\nSELECT 1\n~ And so on", kind: "sql", want: "SELECT 1", cutOff: true},
		{text: "~sql\nSELECT n FROM t", kind: "sql", cutOff: true},
		{text: "SELECT n FROM t", kind: "sql", cutOff: true},
		{text: "<think>~sql\nSELECT 1\n~", kind: "sql"},
		{text: "With these tables I cannot tell.", kind: "sql"},
		{text: "~json\n{}\n~", kind: "python"},
	} {
		assert.Equal(t, c.want, Code(strings.ReplaceAll(c.text, "~", "```"), c.kind, c.cutOff), c.text)
	}
}
