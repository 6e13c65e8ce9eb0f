package executor

import (
	"cmp"
	"context"
	"slices"
	"time"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/memory"
)

// zoneWait keeps a source that is down from holding up code that does not read it.
const zoneWait = 5 * time.Second

// Home is the source whose calendar and language hold for the steps: the default one, unless they read only others.
// It may be nil.
func (x *Executor) Home(steps []*domain.Step) *Source {
	byDefault := x.Source(x.DefaultSource())
	var other *Source
	for _, step := range steps {
		source := x.SourceOf(step)
		if source != nil && source == byDefault {
			return byDefault
		}
		if other == nil {
			other = source
		}
	}
	if other != nil {
		return other
	}
	return byDefault
}

// Zone is the zone that a source's queries run in, and UTC for no source. It is nil if the source cannot say.
func (x *Executor) Zone(ctx context.Context, source *Source) *time.Location {
	if zone := x.KnownZone(source); zone != nil || source.DB == nil {
		return zone
	}
	if _, asked := x.ledger.zones[source.Name]; !asked {
		x.ledger.zones[source.Name], _ = source.DB.TimeZone(ctx, source.Role) // A query will say why it fails.
	}
	return x.ledger.zones[source.Name]
}

// KnownZone is Zone without asking the database. It is nil if only that could tell.
func (x *Executor) KnownZone(source *Source) *time.Location {
	if source == nil {
		return time.UTC
	}
	if name := source.Knowledge.TimeZone; name != "" && x.ledger.zones[source.Name] == nil {
		x.ledger.zones[source.Name], _ = domain.LoadZone(name) // A query will report a wrong name.
	}
	return x.ledger.zones[source.Name]
}

// zoneOfCode is the zone of a code step's "today" and of its table. Instants keep the zone that they came in with, or
// the first of a month in Tokyo would leave a step as the last day of the month before.
func (x *Executor) zoneOfCode(ctx context.Context, step *domain.Step) *time.Location {
	isInstant := func(column frame.Column) bool { return column.Type == frame.TimestampTZ }
	var inputs []*domain.Step
	for _, name := range step.Inputs {
		input := x.Named(name)
		if input.Result != nil && slices.ContainsFunc(input.Result.Columns, isInstant) {
			return ZoneOfPage(input.Result)
		}
		if ReadsSource(input) {
			inputs = append(inputs, input)
		}
	}
	if len(inputs) == 0 {
		inputs = x.steps
	}
	ctx, cancel := memory.WithTimeout(ctx, zoneWait)
	defer cancel()
	return cmp.Or(x.Zone(ctx, x.Home(inputs)), time.UTC)
}

// zoneOfTable is the zone of a table that is held or open.
func zoneOfTable(step *domain.Step) *time.Location {
	if step.Table == nil {
		return step.Stored.Zone()
	}
	return step.Table.Zone()
}

// ZoneOfPage is the zone that a table's instants are shown in.
func ZoneOfPage(page *frame.Page) *time.Location {
	if zone, err := domain.LoadZone(page.TimeZone); err == nil {
		return zone
	}
	if moment, err := time.Parse("-07:00", page.TimeZone); err == nil {
		_, offset := moment.Zone()
		return time.FixedZone(page.TimeZone, offset)
	}
	return time.UTC
}
