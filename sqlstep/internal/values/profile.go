package values

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"quern/sqlstep/internal/engine"
)

const (
	sampleBudget = 2 * time.Second
	deepBudget   = 30 * time.Second
	readers      = 3

	fewValues   = 12 // a column with no more than this shows them all
	someSamples = 3
	maxSamples  = 40 // declared values included
)

// Profile holds the values that have been read from a source.
type Profile struct {
	reader Reader
	tables []*tableProfile
	index  index
}

type tableProfile struct {
	name    string
	columns []*columnProfile
	tried   bool
	long    bool // it has more rows than were read
}

type columnProfile struct {
	*engine.Column
	table   string
	indexed map[string]bool
}

// Sample reads the first rows of as many tables as it can in two seconds, and adds to their columns' Samples.
// Views come last, as they may be slow. A table that cannot be read gets no samples.
func Sample(ctx context.Context, reader Reader, tables []engine.Table) *Profile {
	p := &Profile{reader: reader}
	var views []*tableProfile
	for _, table := range tables {
		switch profile := p.describe(table); {
		case len(profile.columns) == 0:
		case table.Kind == engine.KindView, table.Kind == engine.KindForeignTable:
			views = append(views, profile)
		default:
			p.tables = append(p.tables, profile)
		}
	}
	p.tables = append(p.tables, views...)
	ctx, cancel := context.WithTimeout(ctx, reader.Engine.Dialect().Allow(sampleBudget))
	defer cancel()
	each(ctx, p.tables, func(table *tableProfile) {
		for i, values := range p.readHead(ctx, table) {
			table.columns[i].Samples = samples(values, table.columns[i].Samples)
		}
	})
	return p
}

// describe indexes the values that a table's columns declare, and picks the columns to read.
func (p *Profile) describe(table engine.Table) *tableProfile {
	profile := &tableProfile{name: table.SQLName}
	p.index.addName(table.Name)
	for i := range table.Columns {
		p.index.addName(table.Columns[i].Name)
		column := &columnProfile{Column: &table.Columns[i], table: table.SQLName}
		p.learn(column, column.Samples)
		column.Samples = column.Samples[:min(len(column.Samples), maxSamples)]
		if Readable(*column.Column) {
			profile.columns = append(profile.columns, column)
		}
	}
	return profile
}

func samples(stored, declared []string) []string {
	if len(stored) > fewValues {
		stored = stored[:someSamples]
	}
	chosen := []string{}
	for _, value := range slices.Concat(stored, declared) {
		if len(chosen) < maxSamples && !slices.Contains(chosen, value) {
			chosen = append(chosen, strings.Clone(value))
		}
	}
	return chosen
}

// learn indexes the values that are new to a column.
func (p *Profile) learn(column *columnProfile, values []string) {
	if len(values) == 0 || p.index.full() {
		return
	}
	if column.indexed == nil {
		column.indexed = map[string]bool{}
	}
	var fresh []string
	for _, value := range values {
		if !column.indexed[value] {
			column.indexed[value], fresh = true, append(fresh, value)
		}
	}
	p.index.add(columnName{column.table, column.Name}, fresh)
}

// each visits a few items at a time, until ctx ends.
func each[T any](ctx context.Context, items []T, visit func(T)) {
	var group errgroup.Group
	group.SetLimit(readers)
	for _, item := range items {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			visit(item)
			return nil
		})
	}
	_ = group.Wait() // no visit fails
}

// readHead indexes a table's first rows, and returns each column's values, the commonest first.
func (p *Profile) readHead(ctx context.Context, table *tableProfile) (columns [][]string) {
	result, err := p.reader.head(ctx, table)
	table.tried = err == nil || ctx.Err() == nil // a read that the budget cut short gets another try
	if err != nil {
		return nil
	}
	table.long = result.NumRows() == headRows
	for i, column := range table.columns {
		columns = append(columns, commonestFirst(tally(result, i)))
		if p.learn(column, columns[i]); !table.long {
			column.indexed = nil
		}
	}
	return columns
}

// Deepen reads the tables that Sample did not reach, and further into the long ones. Call it once.
func (p *Profile) Deepen(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, p.reader.Engine.Dialect().Allow(deepBudget))
	defer cancel()
	var tried, untried []*tableProfile
	for _, table := range p.tables {
		if table.tried {
			tried = append(tried, table)
		} else {
			untried = append(untried, table)
		}
	}
	p.readLong(ctx, tried) // first, as slow views are among the rest
	each(ctx, untried, func(table *tableProfile) { p.readHead(ctx, table) })
	p.readLong(ctx, untried)
	p.tables = nil
}

func (p *Profile) readLong(ctx context.Context, tables []*tableProfile) {
	var columns []*columnProfile
	for _, table := range tables {
		if table.long {
			columns = append(columns, table.columns...)
		}
	}
	each(ctx, columns, func(column *columnProfile) {
		if !p.index.full() {
			found, _ := p.reader.Distinct(ctx, column.table, *column.Column) // none, if it takes too long
			p.learn(column, found)
		}
		column.indexed = nil
	})
}

// Match finds the values read so far that question mentions, the likeliest first.
func (p *Profile) Match(question string) []Match { return p.index.match(question) }
