package frame

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestASpoolGivesTheTableOfAllItsBatches(t *testing.T) {
	dir := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		table := anyFrame(t)
		spool := NewSpool(func() (*os.File, error) {
			file, err := os.CreateTemp(dir, "")
			t.Cleanup(func() { _ = file.Close() })
			return file, err
		})
		// Each batch is built from its own values, so its decimals have types of their own.
		builder := NewBuilder(table.columns)
		for _, row := range whole(table).Rows {
			require.NoError(t, builder.appendRow(row))
			if rapid.Bool().Draw(t, "ends a batch") {
				batch, err := builder.Frame(false)
				require.NoError(t, err)
				require.NoError(t, spool.Add(batch))
			}
		}
		last, err := builder.Frame(table.truncated)
		require.NoError(t, err)
		zone, err := loadZone(rapid.SampledFrom([]string{"", "Asia/Tokyo"}).Draw(t, "zone"))
		require.NoError(t, err)
		stored, err := spool.Finish(last.In(zone))
		require.NoError(t, err)

		read, err := stored.Frame()
		require.NoError(t, err)
		assert.Equal(t, marshal(t, whole(table.In(zone))), marshal(t, whole(read)))
		if table.rows > 0 {
			rows := Order(rapid.SliceOf(rapid.Int32Range(0, int32(table.rows-1))).Draw(t, "taken"))
			taken, err := stored.Take(rows)
			require.NoError(t, err)
			assert.Equal(t, marshal(t, whole(table.take(rows)).Rows), marshal(t, whole(taken).Rows))
		}
	})
}

func TestASpoolReportsAFileThatCannotBeMade(t *testing.T) {
	spool := NewSpool(func() (*os.File, error) { return nil, os.ErrPermission })
	require.NoError(t, spool.Add(column(t, Integer, 1)))
	_, err := spool.Finish(column(t, Integer, 2))
	assert.ErrorIs(t, err, os.ErrPermission)
}
