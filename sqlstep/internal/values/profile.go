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
)

// Profile holds the values that have been read from a source.
type Profile struct {
	reader Reader
	tables []*tableProfile
	index  index
}

type tableProfile struct {
	name    string
	columns []*engine.Column
	tried   bool
	head    []map[string]int // for each column, if the table has more rows than were read
}

// Sample reads the first rows of as many tables as it can in two seconds, and sets their columns' Samples.
// Views come last, as they may be slow. A table that cannot be read has no samples.
func Sample(ctx context.Context, reader Reader, tables []engine.Table) *Profile {
	p := &Profile{reader: reader}
	var views []*tableProfile
	for _, table := range tables {
		profile := &tableProfile{name: table.SQLName}
		for i, column := range table.Columns {
			if Readable(column) {
				profile.columns = append(profile.columns, &table.Columns[i])
			}
		}
		switch {
		case len(profile.columns) == 0:
		case table.Kind == engine.KindView, table.Kind == engine.KindForeignTable:
			views = append(views, profile)
		default:
			p.tables = append(p.tables, profile)
		}
	}
	p.tables = append(p.tables, views...)
	p.eachTable(ctx, sampleBudget, func(ctx context.Context, table *tableProfile) {
		for i, values := range p.readHead(ctx, table) {
			if len(values) > fewValues {
				values = values[:someSamples]
			}
			for _, value := range values {
				table.columns[i].Samples = append(table.columns[i].Samples, strings.Clone(value))
			}
		}
	})
	return p
}

func (p *Profile) eachTable(ctx context.Context, budget time.Duration, visit func(context.Context, *tableProfile)) {
	ctx, cancel := context.WithTimeout(ctx, p.reader.Engine.Dialect().Allow(budget))
	defer cancel()
	var group errgroup.Group
	group.SetLimit(readers)
	for _, table := range p.tables {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			visit(ctx, table)
			return nil
		})
	}
	_ = group.Wait() // no visit fails
}

// readHead indexes a table's first rows, and returns each column's values, the commonest first.
func (p *Profile) readHead(ctx context.Context, table *tableProfile) (columns [][]string) {
	result, err := p.reader.head(ctx, table.name, table.columns)
	// A read that the budget cut short gets another try.
	table.tried = err == nil || ctx.Err() == nil
	if err != nil {
		return nil
	}
	for i, column := range table.columns {
		counts := tally(result, i)
		columns = append(columns, commonestFirst(counts))
		if p.index.add(columnName{table.name, column.Name}, columns[i]) && result.NumRows() == headRows {
			table.head = append(table.head, counts)
		}
	}
	return columns
}

// Deepen reads the tables that Sample did not reach, and then further into the long ones. Call it once.
func (p *Profile) Deepen(ctx context.Context) {
	p.eachTable(ctx, deepBudget, func(ctx context.Context, table *tableProfile) {
		if !table.tried {
			p.readHead(ctx, table)
		}
		for i, known := range table.head {
			found, err := p.reader.Distinct(ctx, table.name, *table.columns[i])
			found = slices.DeleteFunc(found, func(value string) bool { return known[value] > 0 })
			if err != nil || !p.index.add(columnName{table.name, table.columns[i].Name}, found) {
				break
			}
		}
		table.head = nil
	})
}

// Match finds the values read so far that question mentions, the likeliest first.
func (p *Profile) Match(question string) []Match { return p.index.match(question) }
