package pyexec

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/fault"
	"quern/frame"
)

func zone(t *testing.T, name string) *time.Location {
	loaded, err := time.LoadLocation(name)
	require.NoError(t, err)
	return loaded
}

func zones(t *testing.T) []*time.Location {
	return []*time.Location{
		zone(t, "Europe/Berlin"), zone(t, "America/Los_Angeles"), zone(t, "Asia/Kolkata"), zone(t, "Pacific/Kiritimati"),
		time.FixedZone("", -12600), time.UTC,
	}
}

// monthStarts has the first instants of March and April 2024, and their dates.
func monthStarts(t *testing.T, in *time.Location) *frame.Frame {
	march, april := time.Date(2024, 3, 1, 0, 0, 0, 0, in), time.Date(2024, 4, 1, 0, 0, 0, 0, in)
	table, err := frame.New([]frame.Column{{Name: "t", Type: frame.TimestampTZ}, {Name: "day", Type: frame.Date}},
		[][]any{{march, march}, {april, april}})
	require.NoError(t, err)
	return table.In(in)
}

func TestAPeriodsStartKeepsItsPeriod(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	for _, in := range zones(t) {
		table := monthStarts(t, in)
		for _, input := range []Input{{Name: "df", Frame: table}, {Name: "df", Stored: asStored(t, table)}} {
			assert.Equal(t, `[["2024-03-01 00"],["2024-04-01 00"]]`, a.rows("df.t.dt.strftime('%Y-%m-%d %H')", input), in)
			back := a.succeeds(Step{Code: "df", Inputs: []Input{input}, TimeZone: in}).Table
			assert.Equal(t, table.Head(2), back.Head(2), in)
		}
	}
}

func TestNowIsOnTheStepsClock(t *testing.T) {
	a, shell := newAnalyst(t, analysis(t), nil), newAnalyst(t, workspace(t), nil)
	for _, in := range zones(t) {
		before := time.Now().Truncate(time.Second)
		table := a.succeeds(Step{TimeZone: in, Code: "import datetime as dt\n" +
			"[t.isoformat() for t in (pd.Timestamp.now(), pd.Timestamp.today(), pd.to_datetime('today'), dt.datetime.now())]"}).Table
		for row := range table.NumRows() {
			now, err := time.ParseInLocation("2006-01-02T15:04:05", table.Text(row, 0), in)
			require.NoError(t, err)
			assert.WithinRange(t, now, before, time.Now(), in)
		}
		assert.Equal(t, time.Unix(1.72e9, 0).In(in).Format("15:04\n"),
			shell.succeeds(Step{Kind: "shell", Code: "date -d @1720000000 +%R", TimeZone: in}).Stdout, in)
	}
	assert.Equal(t, "30\n", shell.succeeds(Step{Kind: "javascript", Code: "console.log(`${new Date(0).getMinutes()}`)", TimeZone: zone(t, "Asia/Kolkata")}).Stdout)
}

func TestAScriptsFilesAreInTheTablesZone(t *testing.T) {
	table := monthStarts(t, zone(t, "Europe/Berlin"))
	for _, input := range []Input{{Name: "df", Frame: table}, {Name: "df", Parquet: asParquet(t, table)}} {
		outcome := newAnalyst(t, workspace(t), nil).succeeds(Step{Kind: "shell", Code: "cut -d, -f1 df.csv", Inputs: []Input{input}})
		assert.Equal(t, "t\n2024-03-01T00:00:00+01:00\n2024-04-01T00:00:00+02:00\n", outcome.Stdout)
	}
}

func TestTimesWithAndWithoutAZoneMeet(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	a.succeeds(Step{Code: "import datetime as dt; april = pd.Timestamp('2024-04-01')"})
	for _, in := range zones(t) {
		for _, code := range []string{
			"list(df.t >= april) == [False, True]",
			"list(april > df.t) == [True, False]",
			"list(df.t == dt.date(2024, 3, 1)) == [True, False]",
			"list(df.day == dt.date(2024, 3, 1)) == [True, False]",
			"list(df.t == np.datetime64('2024-04-01')) == [False, True]",
			"list(df.t.between(dt.datetime(2024, 3, 2), april)) == [False, True]",
			"list(df.t.isin([april])) == [False, True]",
			"(df.t == df.day).all() and (df.day == df.t).all() and (df.t.dt.date == df.day).all()",
			"(df.t - df.day).abs().max() == (df.day - df.t).abs().max() == pd.Timedelta(0)",
			"(april - df.t)[1] == april - df.t.max() == dt.datetime(2024, 4, 1) - df.t.max() == pd.Timedelta(0)",
			"(pd.Timestamp.now() - df.t).dt.days.min() > 0",
			"df.t.max() <= april <= df.t.max() and dt.date(2024, 3, 31) < df.t.max() < dt.datetime.now()",
			"list(df.query('t < @april').index) == [0]",
			"df.t.shift(-1).fillna(april).dt.month.tolist() == df.t.clip(lower=april).dt.month.tolist() == [4, 4]",
			"len(df.set_index('t').loc[april:]) == 1 and df.set_index('t').day[april] == april",
			"df.set_index('t').day.reindex(pd.date_range('2024-02-01', april, freq='MS')).count() == 2",
			"len(df[['t']].merge(df[['day']], left_on='t', right_on='day')) == 2",
			"df[['t']].merge(pd.DataFrame({'t': df.day, 'n': [1, 2]}), how='left').n.tolist() == [1, 2]",
			"df[['t']].head(1).merge(pd.DataFrame({'t': df.day}), how='outer').t.dt.month.tolist() == [3, 4]",
		} {
			outcome, err := a.Run(t.Context(), Step{Code: code, Inputs: []Input{{Name: "df", Frame: monthStarts(t, in)}}, TimeZone: in})
			if assert.NoError(t, err, code) {
				assert.Equal(t, `[[true]]`, rowsOf(t, outcome.Table), "%s in %s", code, in)
			}
		}
	}
	berlin := zone(t, "Europe/Berlin")
	a.fails(Step{Code: "df.t.dt.tz_convert('Asia/Tokyo') > april", Inputs: []Input{{Name: "df", Frame: monthStarts(t, berlin)}}, TimeZone: berlin},
		fault.CodeError, "TypeError")
}

func TestWorkCrossesAClockChange(t *testing.T) {
	a := newAnalyst(t, analysis(t), nil)
	for _, c := range []struct{ zone, first, second, code, want string }{
		{"Europe/Berlin", "2024-10-27T00:30:00Z", "2024-10-27T01:30:00Z", "df.v.dt.floor('h')", `[["2024-10-27T00:00:00Z"],["2024-10-27T01:00:00Z"]]`},
		{"Europe/Berlin", "2024-10-27T00:30:00Z", "2024-10-27T01:30:00Z", "df.v.dt.hour", `[[2],[2]]`},
		{"Europe/Berlin", "2024-10-27T00:30:00Z", "2024-10-27T01:30:00Z", "df.v == pd.Timestamp('2024-10-27 02:30')", `[[false],[true]]`},
		{"Europe/Berlin", "2024-10-26T22:00:00Z", "2024-10-27T22:59:00Z", "df.resample('D', on='v').size()", `[["2024-10-26T22:00:00Z",2]]`},
		{"Europe/Berlin", "2024-03-31T00:45:00Z", "2024-03-31T01:15:00Z", "df.v.dt.round('h')", `[["2024-03-31T01:00:00Z"],["2024-03-31T01:00:00Z"]]`},
		{"America/Santiago", "2024-09-08T03:00:00Z", "2024-09-08T15:00:00Z", "df.v.dt.normalize()", `[["2024-09-07T04:00:00Z"],["2024-09-08T04:00:00Z"]]`},
	} {
		in := zone(t, c.zone)
		input := Input{Name: "df", Frame: oneColumn(t, frame.TimestampTZ, c.first, c.second).In(in)}
		assert.Equal(t, c.want, rowsOf(t, a.succeeds(Step{Code: c.code, Inputs: []Input{input}, TimeZone: in}).Table), c.code)
	}
}
