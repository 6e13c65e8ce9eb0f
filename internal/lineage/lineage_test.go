package lineage

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/fault"
	"quern/internal/domain"
)

func succeeded(code string) *domain.Step {
	return &domain.Step{Kind: domain.KindPython, Code: code, Status: domain.Succeeded}
}

func failed(code, message string) *domain.Step {
	return &domain.Step{Kind: domain.KindPython, Code: code, Status: domain.Failed, Stderr: message, Error: fault.New(fault.CodeError, "%s", message)}
}

// needsFirst reports whether the last step rests on the first.
func needsFirst(steps ...*domain.Step) bool {
	return slices.Contains(Needed(steps, func(step *domain.Step) bool { return step == steps[len(steps)-1] }), steps[0])
}

func TestFailedAttemptIsNeededOnlyForWhatItAloneSet(t *testing.T) {
	attempt := failed("import math\nlow, k = 1, 2\nfor i in [1]: pass\ndef f(v): return v\nresult = boom", "NameError")
	for _, code := range []string{
		"k", "k += 1", "k = k + 1", "math.pi", "f(1)", "f'{k:.2f}'", "df.query('n > @k')", "g(\n  k=1,\n)\nk", "if k: x = 1", "x = low == 1",
	} {
		assert.True(t, needsFirst(attempt, succeeded(code)), code)
	}
	for _, code := range []string{
		"import math\nlow, k = 3, 4\nresult = math.pi * low * k", "(low, k) = 3, 4\nk", "df.k + df['k']  # k", "g(k=1)", "[i for i in df]",
		"def f(k):\n    return k\nf(1)", "g(lambda k: k)", "k: int = 1\nk", "if x: k = 1\nelse: k = 2\nk", "result = 1\nresult",
	} {
		assert.False(t, needsFirst(attempt, succeeded(code)), code)
	}
}

func TestFailedAttemptThatLeftNothingIsNotNeeded(t *testing.T) {
	assert.False(t, needsFirst(failed("k = 2\n(", "SyntaxError: '(' was never closed"), succeeded("k")))
	assert.False(t, needsFirst(failed("k = 2\nboom", "NameError"), succeeded("j, k = 1, 3"), succeeded("k")))
	restarted := succeeded("1")
	restarted.SandboxRestarted = true
	assert.False(t, needsFirst(failed("k = 2\nboom", "NameError"), restarted, succeeded("k")))
}

func TestFailedAttemptIsNeededForItsFile(t *testing.T) {
	attempt, rewrites := failed("df.to_csv('a.csv')\nboom", "NameError"), succeeded("other.to_csv('a.csv')")
	attempt.Files, rewrites.Files = []domain.File{{Path: "a.csv"}}, []domain.File{{Path: "a.csv"}}
	assert.True(t, needsFirst(attempt, succeeded("pd.read_csv('a.csv')")))
	assert.False(t, needsFirst(attempt, rewrites))
}

func FuzzReadScope(f *testing.F) {
	f.Add("a, b = f'{c!r}', \"\"\"x\"\"\"  # (\nfor d in e: g(h=1)")
	f.Fuzz(func(t *testing.T, code string) {
		assert.NotContains(t, readScope(code, []string{"given"}).free, "given")
	})
}
