package timetable_test

import (
	"fmt"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/internal/timetable"
)

func parse(t require.TestingT, expression, zoneName string) (timetable.Timetable, *time.Location) {
	zone, err := time.LoadLocation(zoneName)
	require.NoError(t, err)
	table, err := timetable.Parse(expression, zone)
	require.NoError(t, err)
	return table, zone
}

func instant(t *testing.T, text string) time.Time {
	moment, err := time.Parse(time.RFC3339, text)
	require.NoError(t, err)
	return moment
}

func TestAClockChangeNeitherSkipsNorDoublesATime(t *testing.T) {
	for _, c := range []struct {
		name, cron, zone, after string
		want                    []string
	}{
		{"a skipped time comes an hour later", "30 2 * * *", "Europe/Berlin", "2026-03-28T00:00:00Z",
			[]string{"28 02:30 +0100", "29 03:30 +0200", "30 02:30 +0200"}},
		{"a repeated time counts once", "30 2 * * *", "Europe/Berlin", "2026-10-24T00:00:00Z",
			[]string{"24 02:30 +0200", "25 02:30 +0200", "26 02:30 +0100"}},
		{"a skipped time that lands on another is one", "0 2,3 * * *", "America/New_York", "2026-03-08T00:00:00Z",
			[]string{"08 03:00 -0400", "09 02:00 -0400"}},
		{"every hour goes on through the repeated one", "0 * * * *", "America/New_York", "2026-11-01T04:30:00Z",
			[]string{"01 01:00 -0400", "01 01:00 -0500", "01 02:00 -0500"}},
		{"every hour gains nothing from the skipped one", "0 * * * *", "America/New_York", "2026-03-08T05:30:00Z",
			[]string{"08 01:00 -0500", "08 03:00 -0400", "08 04:00 -0400"}},
		{"a day with no midnight", "@daily", "America/Santiago", "2026-09-05T00:00:00Z",
			[]string{"05 00:00 -0400", "06 01:00 -0300", "07 00:00 -0300"}},
		{"a change of half an hour", "15 2 * * *", "Australia/Lord_Howe", "2026-10-03T00:00:00Z",
			[]string{"04 02:45 +1100", "05 02:15 +1100"}},
	} {
		table, zone := parse(t, c.cron, c.zone)
		var got []string
		for due := instant(t, c.after); len(got) < len(c.want); {
			due = table.Next(due)
			got = append(got, due.In(zone).Format("02 15:04 -0700"))
		}
		assert.Equal(t, c.want, got, c.name)
	}
}

func TestADailyTimeComesOnceOnEachDayOfAYear(t *testing.T) {
	zones := []string{"Europe/Berlin", "America/St_Johns", "Australia/Lord_Howe", "America/Santiago", "Africa/Casablanca", "Pacific/Chatham"}
	rapid.Check(t, func(t *rapid.T) {
		hour, minute := rapid.IntRange(0, 23).Draw(t, "hour"), rapid.IntRange(0, 59).Draw(t, "minute")
		table, zone := parse(t, fmt.Sprintf("%d %d * * *", minute, hour), rapid.SampledFrom(zones).Draw(t, "zone"))
		due, moved := time.Date(2026, time.January, 1, 0, 0, 0, 0, zone).Add(-time.Second), 0
		for day := 1; day <= 365; day++ {
			// Asking again within the repeated hour, as after a restart, must give the same time.
			next := table.Next(due)
			if day > 1 && !next.Equal(table.Next(due.Add(59*time.Minute))) {
				t.Fatalf("the time after %s depends on when it is asked for", due)
			}
			due = next
			require.Equal(t, day, due.In(zone).YearDay())
			if local := due.In(zone); local.Hour() != hour || local.Minute() != minute {
				moved++
			}
		}
		require.LessOrEqual(t, moved, 1)
	})
}

func TestLatestIsTheLastMissedTime(t *testing.T) {
	known, now := instant(t, "2020-01-06T08:30:00Z"), instant(t, "2026-05-14T10:00:20Z")
	for cron, want := range map[string]string{
		"* * * * *": "2026-05-14T10:00:00Z", "30 8 * * 1": "2026-05-11T08:30:00Z", "0 0 29 2 *": "2024-02-29T00:00:00Z",
	} {
		table, _ := parse(t, cron, "UTC")
		assert.Equal(t, instant(t, want), table.Latest(known, now), cron)
		assert.Equal(t, known, table.Latest(known, known.Add(time.Second)), cron)
	}
}

func TestWordsAndGaps(t *testing.T) {
	const day = 24 * time.Hour
	for _, c := range []struct {
		cron, words string
		gap         time.Duration
	}{
		{"30 8 * * 1", "every Monday at 8:30", 7 * day},
		{"0 7,19 * * MON-FRI", "every weekday at 7:00 and 19:00", 12 * time.Hour},
		{"0 9 * * 7", "every Sunday at 9:00", 7 * day},
		{"0 9 * * 6-7", "every Sunday and Saturday at 9:00", day},
		{"@daily", "every day at 0:00", day},
		{"5 6 1,22 * *", "on the 1st and 22nd of every month at 6:05", 7 * day},
		{"0 6 1 1,4,7,10 *", "on the 1st in January, April, July and October at 6:00", 90 * day},
		{"0 6 13 * 5", "every Friday and on the 13th of every month at 6:00", day},
		{"* * * * *", "every minute", time.Minute},
		{"*/15 9-17 * * 1-5", "every 15 minutes from 9:00 to 17:45 on weekdays", 15 * time.Minute},
		{"0 * * * *", "every hour", time.Hour},
		{"0,59 * * * 1", "every hour at :00 and :59 on Mondays", time.Minute},
		{"20 */3 * * *", "every 3 hours at :20", 3 * time.Hour},
	} {
		table, _ := parse(t, c.cron, "Europe/Berlin")
		assert.Equal(t, c.words, table.Words())
		assert.Equal(t, c.gap, table.Gap(), c.cron)
	}
}

func TestWhatIsNoTimetableIsRefused(t *testing.T) {
	for cron, cause := range map[string]string{
		"every so often": "needs a minute", "": "needs a minute", "@every 1s": "needs a minute", "TZ=UTC * * * *": "needs a minute",
		"61 * * * *": "above maximum", "@often": "cannot be read", "0 0 30 2 *": "never comes", ", * * * *": "no time of day",
	} {
		_, err := timetable.Parse(cron, time.UTC)
		assert.ErrorContains(t, err, cause, cron)
	}
}
