package period_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/period"
)

// calendar is on Sunday 31 March 2024, though it is still Saturday in UTC. Its fiscal year starts in February.
var calendar = period.At(time.Date(2024, time.March, 30, 20, 0, 0, 0, time.UTC), time.FixedZone("", 9*60*60), 2)

func text(r period.Range) string {
	return r.From.Format(time.DateOnly) + " " + r.Until.Format(time.DateOnly)
}

func TestReadsDates(t *testing.T) {
	for written, want := range map[string]string{
		"2023-05-06": "2023-05-06", "today": "2024-03-31", "Today - 30d": "2024-03-01", "today-1m": "2024-02-29", "today 1d": "2024-04-01",
		"yesterday": "2024-03-30", "week_start": "2024-03-25", "month_start-1m": "2024-02-01", "quarter_start+1q-1d": "2024-03-31",
		"year_start-1y": "2023-01-01", "fiscal_year_start": "2024-02-01", "fiscal_quarter_start-1q": "2023-11-01",
	} {
		date, err := calendar.Date(written)
		require.NoError(t, err)
		assert.Equal(t, want, date.Format(time.DateOnly), written)
	}
	for _, written := range []string{"", "2023-02-29", "today-30", "decade_start", "today+9999y", "01/02/2024"} {
		_, err := calendar.Date(written)
		assert.ErrorContains(t, err, "is not a date", written)
	}
}

func TestReadsPeriodsAndFindsThoseBefore(t *testing.T) {
	for name, want := range map[string][2]string{
		"yesterday":        {"2024-03-30 2024-03-31", "2024-03-29 2024-03-30"},
		"this_week":        {"2024-03-25 2024-04-01", "2024-03-18 2024-03-25"},
		"last month":       {"2024-02-01 2024-03-01", "2024-01-01 2024-02-01"},
		"last_fiscal_year": {"2023-02-01 2024-02-01", "2022-02-01 2023-02-01"},
		"last_30_days":     {"2024-03-01 2024-03-31", "2024-01-31 2024-03-01"},
		"last_3_months":    {"2023-12-01 2024-03-01", "2023-09-01 2023-12-01"},
		"year_to_date":     {"2024-01-01 2024-04-01", "2023-01-01 2023-04-01"},
		"2023-Q4":          {"2023-10-01 2024-01-01", "2023-07-01 2023-10-01"},
		"2023":             {"2023-01-01 2024-01-01", "2022-01-01 2023-01-01"},
	} {
		r, err := calendar.Resolve("", "", name)
		require.NoError(t, err)
		distance, err := r.Distance(period.PreviousPeriod, "")
		require.NoError(t, err)
		assert.Equal(t, want, [2]string{text(r), text(r.Earlier(distance))}, name)
	}
}

func TestDaysThatHappenToBeAMonthAreComparedWithAsManyDays(t *testing.T) {
	firstOfMay := period.Calendar{Today: time.Date(2025, time.May, 1, 0, 0, 0, 0, time.UTC)}
	for ends, want := range map[[3]string]period.Span{
		{"", "", "last_30_days"}: {Days: 30}, {"today-30d", "today", ""}: {Days: 30},
		{"", "", "last_month"}: {Months: 1}, {"month_start-1m", "month_start", ""}: {Months: 1},
	} {
		r, err := firstOfMay.Resolve(ends[0], ends[1], ends[2])
		require.NoError(t, err)
		distance, err := r.Distance(period.PreviousPeriod, "")
		require.NoError(t, err)
		assert.Equal(t, want, distance, ends)
	}
}

func TestRefusesAPeriodThatIsNotOne(t *testing.T) {
	for want, ends := range map[string][3]string{
		"is not a period": {"", "", "last_0_days"}, "either": {"today", "", "2024"},
		"first day that is left out": {"2024-01-01", "2024-01-01", ""}, "until: ": {"", "soon", ""},
	} {
		_, err := calendar.Resolve(ends[0], ends[1], ends[2])
		assert.ErrorContains(t, err, want)
	}
}
