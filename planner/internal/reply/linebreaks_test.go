package reply

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestLineBreaksEscapedTwice(t *testing.T) {
	for _, c := range [][3]string{
		{"sql", `SELECT 1 -- it's small\nWHERE a = '\n'\r\n\tAND b`, "SELECT 1 -- it's small\nWHERE a = '\\n'\n\tAND b"},
		{"sql", "SELECT 1\nFROM t -- small \\n WHERE a", "SELECT 1\nFROM t -- small \n WHERE a"},
		{"python", `x = 'a\n#'  # note\nresult = x`, "x = 'a\\n#'  # note\nresult = x"},
	} {
		assert.Equal(t, c[2], WithLineBreaks(c[0], c[1]))
	}
	for _, c := range [][2]string{
		{"sql", `SELECT replace(a, E'\n', $$\n$$) /* \n */ AS "\n"`}, {"sql", `SELECT 1 -- lines end in \n here`},
		{"sql", "SELECT 1 -- from C:\\new\nFROM t"}, {"python", `'it\'s\n'.split("\n")  # on '\n'`}, {"shell", `printf a\nb`},
	} {
		assert.Equal(t, c[1], WithLineBreaks(c[0], c[1]))
	}
}

func TestEscapingLinesTwiceChangesNothing(t *testing.T) {
	lines := rapid.SampledFrom([]string{"SELECT a,", `  E'\n' AS b`, "FROM t -- the user's", "-- note", "WHERE c = '--' /* ' */", `"\n"`})
	rapid.Check(t, func(t *rapid.T) {
		code := strings.Join(rapid.SliceOfN(lines, 1, 6).Draw(t, "lines"), "\n")
		require.Equal(t, code, WithLineBreaks("sql", code))
		require.Equal(t, code, WithLineBreaks("sql", strings.ReplaceAll(code, "\n", `\n`)))
	})
}
