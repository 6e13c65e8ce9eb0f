package engine

import (
	"regexp"
	"sync"
	"time"

	"quern/fault"
)

var (
	// This leaves out what means another zone on each machine, such as localtime, and is safe inside quotes.
	ianaName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Za-z][\w+-]*)*$`)
	zones    sync.Map
)

// LoadZone finds a time zone by its IANA name. An empty name is UTC.
func LoadZone(name string) (*time.Location, error) {
	if name == "" {
		return time.UTC, nil
	}
	if zone, ok := zones.Load(name); ok {
		return zone.(*time.Location), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" || !ianaName.MatchString(name) {
		return nil, fault.New(fault.SourceUnavailable, "%.60q is not a time zone; write an IANA name such as Europe/Berlin", name)
	}
	zones.Store(name, zone)
	return zone, nil
}
