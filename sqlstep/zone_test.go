package sqlstep_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
	"quern/internal/local/pgtest"
	"quern/sqlstep"
)

// moments lie near the ends of months in winter and in summer, and on both sides of Europe's and America's clock changes.
var moments = []string{
	"2024-01-31 18:45:00", "2024-01-31 22:30:00", "2024-01-31 23:30:00", "2024-03-10 06:59:59", "2024-03-10 07:00:00",
	"2024-03-31 00:59:59", "2024-03-31 01:00:00", "2024-06-30 22:30:00", "2024-07-01 04:30:00", "2024-10-26 23:59:59",
	"2024-10-27 02:00:00", "2024-11-29 12:00:00", "2024-11-30 23:30:00",
}

var zones = []string{"Europe/Berlin", "America/New_York", "Asia/Kolkata", "America/St_Johns", "Australia/Adelaide", "UTC"}

// instantSyntax is an engine's type for an instant, and a format that makes one of a time in UTC. clock is its type
// for a time with no zone.
type instantSyntax struct{ column, literal, clock string }

var standardInstants = instantSyntax{"timestamptz", "'%sZ'", "timestamp"}

func (s instantSyntax) table() string {
	return "CREATE TABLE events (unix bigint, moment " + s.column + ")"
}

func (s instantSyntax) rows() string {
	values := make([]string, len(moments))
	for i, text := range moments {
		values[i] = fmt.Sprintf("(%d, "+s.literal+")", moment(i).Unix(), text)
	}
	return "INSERT INTO events VALUES " + strings.Join(values, ", ")
}

func moment(i int) time.Time {
	instant, _ := time.Parse(time.DateTime, moments[i])
	return instant
}

func (s subject) followsZones(t *testing.T, source *sqlstep.Source) {
	for _, name := range zones {
		s.readsClocks(t, source, name)
	}
	own, err := source.TimeZone(t.Context(), "")
	require.NoError(t, err)
	assert.Equal(t, []any{time.UTC, time.UTC}, []any{own, query(t, source, sql("SELECT 1")).Zone()})
	assert.Equal(t, `[["2024-03-31T02:30:00"]]`,
		rows(t, source, sqlstep.Query{SQL: "SELECT TIMESTAMP '2024-03-31 02:30:00'", TimeZone: "Europe/Berlin"}), "a time with no zone is kept")
	for _, name := range []string{"Mars/Olympus", "Local", "UTC'; --"} {
		assert.ErrorContains(t, failure(t, source, sqlstep.Query{SQL: "SELECT 1", TimeZone: name}, fault.SourceUnavailable), "not a time zone")
	}

	// The data ends with November in New York, and on the first day of December in Berlin.
	monthly := sqlstep.Query{SQL: "SELECT " + s.monthOfInstant + " AS m, count(*) FROM events WHERE unix > 1730000000 GROUP BY 1", TimeZone: "Europe/Berlin"}
	if findings := review(t, source, monthly); assert.Len(t, findings, 1) {
		assert.Contains(t, findings[0].Message, "The last month, from 2024-12-01, is incomplete: the data ends on 2024-12-01")
	}
	monthly.SQL, monthly.TimeZone = strings.Replace(monthly.SQL, "1730000000", "0", 1), "America/New_York"
	assert.Empty(t, review(t, source, monthly))
}

func (s subject) readsClocks(t *testing.T, source *sqlstep.Source, name string) {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	before := time.Now().In(zone).Format(time.DateOnly)
	result := query(t, source, sqlstep.Query{
		SQL: "SELECT e.moment, CAST(moment AS date), EXTRACT(HOUR FROM moment), EXTRACT(HOUR FROM " + s.fromUnix + "(unix)), CURRENT_DATE " +
			"FROM events e WHERE moment >= :since ORDER BY unix LIMIT 50",
		Params: map[string]any{"since": moment(1)}, TimeZone: name,
	})
	assert.Equal(t, name, result.Zone().String())
	assert.Equal(t, frame.Column{Name: "moment", Type: frame.TimestampTZ}, result.Columns()[0])
	require.Equal(t, len(moments)-1, result.NumRows(), name)
	for row := range result.NumRows() {
		local := moment(row + 1).In(zone)
		assert.Equal(t, []string{local.UTC().Format(time.RFC3339), local.Format(time.DateOnly), fmt.Sprint(local.Hour()), fmt.Sprint(local.Hour())},
			[]string{result.Text(row, 0), result.Text(row, 1), result.Text(row, 2), result.Text(row, 3)}, name)
	}
	assert.Contains(t, []string{before, time.Now().In(zone).Format(time.DateOnly)}, result.Text(0, 4), name)
}

func TestPostgresRunsInItsOwnZone(t *testing.T) {
	database := pgtest.Database(t, "")
	for setting, want := range map[string]string{
		"Europe/Berlin": "+01:00 +02:00", "america/st_johns": "-03:30 -02:30", "UTC+3": "-03:00 -03:00", "<+0517>-5:17": "+05:17 +05:17",
		"CET-1CEST,M3.5.0,M10.5.0/3": "+01:00 +02:00",
	} {
		source := open(t, database+"&timezone="+url.QueryEscape(setting))
		zone, err := source.TimeZone(t.Context(), "")
		require.NoError(t, err)
		assert.Equal(t, want, moment(0).In(zone).Format("-07:00 ")+moment(7).In(zone).Format("-07:00"), setting)
		march, _ := query(t, source, sql("SELECT date_trunc('month', timestamptz '2024-03-15Z')")).Time(0, 0)
		assert.Equal(t, "2024-03-01 00:00:00", march.Format(time.DateTime), setting)
	}
}
