package frame

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

func zone(t require.TestingT, name string) *time.Location {
	loaded, err := loadZone(name)
	require.NoError(t, err)
	return loaded
}

func TestAnInstantIsWrittenInUTCUnlessAskedOtherwise(t *testing.T) {
	for _, c := range []struct{ zone, utc, local string }{
		{"Europe/Berlin", "2024-02-29T23:00:00Z", "2024-03-01T00:00:00+01:00"},
		{"Europe/Berlin", "2024-10-27T00:30:00Z", "2024-10-27T02:30:00+02:00"},
		{"Europe/Berlin", "2024-10-27T01:30:00Z", "2024-10-27T02:30:00+01:00"},
		{"America/Los_Angeles", "2024-01-01T03:00:00Z", "2023-12-31T19:00:00-08:00"},
		{"Asia/Kolkata", "2024-06-30T18:30:00Z", "2024-07-01T00:00:00+05:30"},
		{"Africa/Monrovia", "1960-01-01T12:00:00Z", "1960-01-01T11:15:30-00:44:30"},
		{"-03:30", "2024-01-01T03:00:00Z", "2023-12-31T23:30:00-03:30"},
	} {
		f := column(t, TimestampTZ, c.utc).In(zone(t, c.zone))
		s := store(t, f)
		require.Equal(t, Page{f.columns, [][]any{{c.utc}}, 1, false, c.zone}, f.Head(1))
		require.Equal(t, "v\n"+c.utc+"\n", string(download(t, s, Selection{}, CSV)))
		require.Equal(t, "v\n"+c.local+"\n", string(download(t, s, Selection{Local: true}, CSV)))
		require.Equal(t, c.utc, column(t, TimestampTZ, c.local).Text(0, 0))
		wall := strings.Replace(c.local[:19], "T", " ", 1)
		moment, _ := f.Time(0, 0)
		require.Equal(t, wall, moment.Format(time.DateTime))

		var out bytes.Buffer
		require.NoError(t, f.WriteLocal(&out, WriteOptions{Format: XLSX}))
		book, err := excelize.OpenReader(&out)
		require.NoError(t, err)
		shown, _ := book.GetCellValue(sheetName, "A2")
		require.Equal(t, wall, shown)

		for local, want := range map[bool]string{false: "UTC", true: c.zone} {
			arrow, err := ipc.NewReader(bytes.NewReader(download(t, s, Selection{Local: local}, Arrow)))
			require.NoError(t, err)
			require.Equal(t, "timestamp[us, tz="+want+"]", arrow.Schema().Field(0).Type.String())
			back, err := ReadParquet(download(t, s, Selection{Local: local}, Parquet))
			require.NoError(t, err)
			require.Equal(t, f.Head(1), back.Head(1))
		}
	}
}

func TestAZoneMovesOnlyInstants(t *testing.T) {
	for kind, cell := range map[Type]string{Date: "2024-03-01", Timestamp: "2024-03-01T00:00:00", TimestampTZ: "infinity"} {
		var out bytes.Buffer
		require.NoError(t, column(t, kind, cell).In(zone(t, "America/Lima")).WriteLocal(&out, WriteOptions{Format: CSV}))
		require.Equal(t, "v\n"+cell+"\n", out.String())
	}
}

func TestZoneNames(t *testing.T) {
	f := column(t, Integer)
	for given, want := range map[*time.Location]string{
		nil: "", zone(t, "Etc/UTC"): "", time.FixedZone("", 0): "", zone(t, "Europe/London"): "Europe/London",
		time.FixedZone("CET", 3600): "+01:00", time.FixedZone("", 19800): "+05:30",
	} {
		require.Equal(t, want, f.In(given).Head(0).TimeZone, given)
	}
	require.Equal(t, time.UTC, f.Zone(), "In leaves its frame as it was")
	for _, name := range []string{"Local", "../UTC", "Europe//Berlin", "Mars/Olympus"} {
		_, err := loadZone(name)
		require.Error(t, err, name)
	}
}
