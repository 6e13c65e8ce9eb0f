package sqlstep

import (
	"context"
	"time"

	"quern/fault"
)

// zoneLifetime is how long a change of the server's own time zone can go unnoticed by TimeZone.
const zoneLifetime = time.Minute

type knownZone struct {
	zone  *time.Location
	until time.Time
}

// TimeZone is the zone of a query that names none: on PostgreSQL the account's, and elsewhere UTC.
func (s *Source) TimeZone(ctx context.Context, role string) (*time.Location, error) {
	if !s.engine.Dialect().OwnZone {
		return time.UTC, nil
	}
	if known := s.zone.Load(); known != nil && time.Now().Before(known.until) {
		return known.zone, nil
	}
	// The zone belongs to the session, which taking a role does not change, so one answer serves every role.
	result, err := s.Query(ctx, Query{SQL: "SELECT 1", Role: role})
	if err != nil {
		return nil, classified(ctx, err, fault.SourceUnavailable)
	}
	s.zone.Store(&knownZone{result.Zone(), time.Now().Add(zoneLifetime)})
	return result.Zone(), nil
}
