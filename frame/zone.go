package frame

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"
	"time"
	_ "time/tzdata" // a stored table must open on a host that has no zone database
)

// In is the same table with its instants shown in zone; nil means UTC. It shares the values, so it costs little.
// A zone that has no IANA name is stored, and given to a sandbox, as its present offset from UTC.
func (f *Frame) In(zone *time.Location) *Frame {
	moved := *f
	moved.zone = zone
	if isUTC(zone) {
		moved.zone = nil
	}
	return &moved
}

// Zone is where the table's timestamptz cells are shown. It is UTC unless [Frame.In] chose another.
func (f *Frame) Zone() *time.Location { return cmp.Or(f.zone, time.UTC) }

// isUTC also knows UTC by its other names, such as Etc/UTC and GMT.
func isUTC(zone *time.Location) bool {
	if zone == nil {
		return true
	}
	now := time.Now().In(zone)
	_, offset := now.Zone()
	since, until := now.ZoneBounds()
	return offset == 0 && since.IsZero() && until.IsZero()
}

// zoneName is an IANA name or an offset such as +05:30, which Arrow, pandas and browsers all take. It is empty for UTC.
func (f *Frame) zoneName() string {
	if f.zone == nil {
		return ""
	}
	if named, err := loadZone(f.zone.String()); err == nil && sameOffsets(named, f.zone) {
		return f.zone.String()
	}
	return time.Now().In(f.zone).Format(offsetLayout)
}

// sameOffsets tells the zone CET from a fixed zone that only bears its name.
func sameOffsets(a, b *time.Location) bool {
	year := time.Now().Year()
	midnight := func(month time.Month, zone *time.Location) int64 {
		return time.Date(year, month, 1, 0, 0, 0, 0, zone).Unix()
	}
	return midnight(time.January, a) == midnight(time.January, b) && midnight(time.July, a) == midnight(time.July, b)
}

const offsetLayout = "-07:00"

var (
	// A sandbox can name a zone. This admits one spelling of each, which bounds loadedZones.
	ianaName    = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Za-z][\w+-]*)*$`)
	loadedZones sync.Map
)

// loadZone is the inverse of [Frame.zoneName].
func loadZone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	if zone, ok := loadedZones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	if t, err := time.Parse(offsetLayout, name); err == nil {
		_, offset := t.Zone()
		return time.FixedZone(name, offset), nil
	}
	if name == "Local" || !ianaName.MatchString(name) {
		return nil, fmt.Errorf("unknown time zone %.60q", name)
	}
	zone, err := time.LoadLocation(name)
	if err != nil {
		return nil, err
	}
	loadedZones.Store(name, zone)
	return zone, nil
}

// local is the same table, whose timestamptz cells encode in its zone.
func (f *Frame) local() *Frame {
	if f.zone == nil {
		return f
	}
	local := *f
	local.vectors = slices.Clone(f.vectors)
	for i, v := range f.vectors {
		if v.kind == TimestampTZ {
			zoned := *v
			zoned.zone = f.zone
			local.vectors[i] = &zoned
		}
	}
	return &local
}
