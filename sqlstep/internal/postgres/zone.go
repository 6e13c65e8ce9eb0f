package postgres

import (
	_ "embed"
	"time"

	"quern/sqlstep/internal/engine"
)

//go:embed sql/zone_name.sql
var zoneNameSQL string

// zone reads the server's TimeZone setting. One that is no IANA name, such as localtime or UTC+3, is matched to a
// named zone by its clocks.
func (e *Engine) zone(c *conn, setting string) (*time.Location, error) {
	if zone, err := engine.LoadZone(setting); err == nil {
		return zone, nil
	}
	if zone, ok := e.unnamedZones.Load(setting); ok {
		return zone.(*time.Location), nil
	}
	rows, err := c.fetch(zoneNameSQL)
	if err != nil {
		return nil, err
	}
	name, matched := rows[0][0].(string)
	zone, err := engine.LoadZone(name)
	if err != nil || !matched {
		zone = time.FixedZone(setting, int(rows[0][1].(int64)))
	}
	e.unnamedZones.Store(setting, zone)
	return zone, nil
}
