package mysql

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"quern/fault"
)

const unknownZone = 1298

// enterZone sets the session's time zone. A server knows zones by name only if its zone tables were loaded, which few
// are. It then gets the zone's present offset, and for a zone that has had others, the clock to correct queries by.
func (c *conn) enterZone(ctx context.Context, zone *time.Location) (*clock, error) {
	if c.zone == zone {
		return nil, nil
	}
	c.zone = nil
	name := zone.String()
	if zone == time.UTC {
		name = "+00:00"
	}
	known, err := c.setZone(ctx, name)
	if err != nil || known {
		c.zone = zone
		return nil, err
	}
	now := time.Now().In(zone)
	known, err = c.setZone(ctx, now.Format("-07:00"))
	if err == nil && !known {
		err = fault.New(fault.SourceUnavailable, "the server cannot run in the time zone %s until its zone tables are loaded with mysql_tzinfo_to_sql", name)
	}
	return clockOf(now), err
}

func (c *conn) setZone(ctx context.Context, name string) (known bool, err error) {
	err = c.exec(ctx, "SET time_zone = '"+name+"'")
	if refusal, ok := errors.AsType[*mysql.MySQLError](err); ok && refusal.Number == unknownZone {
		return false, nil
	}
	c.abandoned = c.abandoned || err != nil
	return err == nil, err
}

// clock holds a zone's changes over the years of a TIMESTAMP. A shift is what a period's offset differs by from the
// session's, in seconds. There is one before the first change, and one after each.
type clock struct{ changes, shifts []int64 }

// clockOf is nil for a zone whose offset has always been that of now.
func clockOf(now time.Time) *clock {
	_, present := now.Zone()
	var c clock
	for at := time.Unix(0, 0).In(now.Location()); at.Year() < max(2038, now.Year()+10); {
		_, offset := at.Zone()
		if shift := int64(offset - present); len(c.shifts) == 0 || shift != c.shifts[len(c.shifts)-1] {
			c.changes, c.shifts = append(c.changes, at.Unix()), append(c.shifts, shift)
		}
		_, end := at.ZoneBounds()
		if end.IsZero() {
			break
		}
		// Past a zone's listed changes, a period may be reported to end where it was asked about.
		at = time.Unix(max(end.Unix(), at.Unix()+3600), 0).In(now.Location())
	}
	if len(c.shifts) < 2 {
		return nil
	}
	c.changes = c.changes[1:]
	return &c
}

// shiftAt is SQL for the shift at an instant, which is given in Unix time.
func (c *clock) shiftAt(instant string) string { return lookUp(instant, c.changes, c.shifts) }

// shiftOf is SQL for the shift of a time on the zone's clock, which the session has turned into Unix time.
func (c *clock) shiftOf(misread string) string {
	changes := make([]int64, len(c.changes))
	for i, change := range c.changes {
		changes[i] = change + max(c.shifts[i], c.shifts[i+1])
	}
	return lookUp(misread, changes, c.shifts)
}

// lookUp picks a value by a binary search of the bounds, which is what INTERVAL() does.
func lookUp(key string, bounds, values []int64) string {
	list := func(numbers []int64) string {
		texts := make([]string, len(numbers))
		for i, n := range numbers {
			texts[i] = strconv.FormatInt(n, 10)
		}
		return strings.Join(texts, ",")
	}
	return fmt.Sprintf("CAST(ELT(1 + INTERVAL(%s, %s), %s) AS SIGNED)", key, list(bounds), list(values))
}

// wallClocks turns instants among values into the zone's time, since the driver sends them with no offset.
func wallClocks(values []any, zone *time.Location) {
	for i, value := range values {
		if instant, ok := value.(time.Time); ok {
			_, offset := instant.In(zone).Zone()
			values[i] = instant.Add(time.Duration(offset) * time.Second)
		}
	}
}
