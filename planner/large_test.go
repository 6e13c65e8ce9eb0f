package planner_test

import (
	"context"
	"io"
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/memory"
	"quern/planner"
)

// days is 12 MB, and its last month is incomplete.
const days = `SELECT n, date_trunc('month', placed)::date AS month, 'row ' || n AS label, repeat('x', 1000) AS padding, sum(total) AS total
	FROM orders, generate_series(1, 1000) n GROUP BY 1, 2 ORDER BY 1, 2`

// bounded runs a plan as a server does, and checks that it gives all its memory back.
func (c *chat) bounded(plan planner.Plan) planner.Outcome {
	budget, dir, request := memory.New(16<<20), c.t.TempDir(), c.Request
	request.Plan, request.NewFile = &plan, func() (*os.File, error) { return os.CreateTemp(dir, "") }
	out := planner.Run(memory.With(c.t.Context(), budget, ""), request)
	held, _ := budget.Use()
	assert.Zero(c.t, held)
	return out
}

func TestALargeTableGivesTheSameAnswerFromAFile(t *testing.T) {
	c := newChat(t)
	large := plan("For row 2 it is {{df.n[-1]}} on {{df.month[6000]}}, of {{copy.n[-1]}}.",
		sql("df", days), python("copy", "df[['n', 'padding']].head(3000)", "df"))
	large.Chart = &planner.ChartHint{Step: "df", X: "month", Y: "total"}
	got := c.bounded(large)
	want := c.run(large)
	c.answers(want.Answer, got)
	assert.Equal(t, want.Chart, got.Chart)
	assert.Equal(t, []string{"MISLABELLED_FIGURE"}, warnings(got)[len(got.Warnings)-1:])
	assert.Equal(t, warnings(want), warnings(got))
	for i, step := range got.Steps {
		assert.Nil(t, step.Table)
		assert.Equal(t, want.Steps[i].Table.NumRows(), step.Stored.NumRows())
		assert.Equal(t, want.Steps[i].Result, step.Result)
	}
	c.answers("row 1000 of 12,000", c.bounded(plan("{{df.label[-1]}} of {{count.rows}}", python("count", "pd.DataFrame({'rows': [len(df)]})", "df"))))
}

func TestAPreviewOfLongRowsIsBounded(t *testing.T) {
	c := newChat(t)
	out := c.answers("20", c.bounded(plan("{{df.n[-1]}}", sql("df", "SELECT n, repeat('x', 300000) FROM generate_series(1, 20) n"))))
	assert.Len(t, out.Steps[0].Result.Rows, 3)
	assert.Equal(t, 20, out.Steps[0].Result.RowCount)
}

func TestASilentSourceIsLeftOutOfAQuestionOnAnother(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	connected, hangUp := context.WithCancel(t.Context())
	go func() {
		if conn, err := listener.Accept(); err == nil {
			_, _ = io.Copy(io.Discard, conn)
			hangUp()
		}
	}()
	c := newChat(t)
	c.Sources = append(c.Sources, openSource(t, "mute", "postgres://u@"+listener.Addr().String()+"/db?connect_timeout=120"))
	c.answers("It is 7.", c.ask("Is it as in mute?", seven))
	assert.Contains(t, c.prompt(0), "mute (unavailable now)")
	assert.NoError(t, connected.Err(), "the question waited until the connection was given up")
}
