package store

import (
	"context"
	_ "embed"
)

//go:embed pressure.sql
var pressureSQL string

// Pressure says how often a limit was hit and how near work came to it, in the limit's own unit.
type Pressure struct {
	Limit   string   `json:"limit" db:"limit_name"`
	Hits    int64    `json:"hits"`
	Samples int64    `json:"samples"`
	Median  *float64 `json:"median"`
	P95     *float64 `json:"p95"`
	Max     *float64 `json:"max"`
}

// Pressures measures the last days of the tenants that are on a service plan. A limit with nothing to report is left out.
func (s *Store) Pressures(ctx context.Context, plan string, days int) ([]Pressure, error) {
	return all[Pressure](ctx, s.db, "the pressure on limits", pressureSQL, plan, days)
}
