package executor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/sqlstep"
)

func init() {
	handlers[domain.KindSQL] = handler{run: runSQL, review: reviewSQL, asMeant: sqlAsMeant, advise: adviseOnSQL, fixedColumns: isPlainQuery}
}

func runSQL(ctx context.Context, x *Executor, step *domain.Step) error {
	source, err := x.openSource(step)
	if err != nil {
		return err
	}
	return x.runQuery(ctx, source, step)
}

// runQuery runs a step's Code as SQL.
func (x *Executor) runQuery(ctx context.Context, source *Source, step *domain.Step) (err error) {
	if spool := x.spool(); spool != nil {
		step.Table, step.Stored, err = source.DB.QueryToSpool(ctx, x.queryOf(source, step), spool)
	} else {
		step.Table, err = source.DB.Query(ctx, x.queryOf(source, step))
	}
	if err != nil {
		x.ledger.privateErrors[step] = sqlstep.PrivateMessage(err)
		return err
	}
	x.ledger.zones[source.Name] = zoneOfTable(step)
	return nil
}

// queryOf is a step's SQL, with its own values beside the run's parameters.
func (x *Executor) queryOf(source *Source, step *domain.Step) sqlstep.Query {
	query := x.query(source, step.Code)
	if len(step.Values) > 0 {
		query.Params = map[string]any{}
		maps.Copy(query.Params, x.config.Params)
		maps.Copy(query.Params, step.Values)
	}
	return query
}

func (x *Executor) query(source *Source, sql string) sqlstep.Query {
	return sqlstep.Query{
		SQL: sql, Params: x.config.Params, Role: source.Role, TimeZone: source.Knowledge.TimeZone,
		MaxRows: x.config.Limits.MaxRows, Timeout: x.config.Limits.QueryTimeout,
	}
}

func reviewSQL(ctx context.Context, x *Executor, step *domain.Step) []sqlstep.Finding {
	source := x.SourceOf(step)
	if source == nil || source.DB == nil {
		return nil
	}
	if step.Table == nil {
		return source.DB.ReviewStored(ctx, x.queryOf(source, step), step.Stored)
	}
	return source.DB.Review(ctx, x.queryOf(source, step), step.Table)
}

// sqlAsMeant drops a "source" that names a table or a dialect, where there is only one source to mean. The name of a
// source that the conversation read and that is now gone is no such slip.
func sqlAsMeant(x *Executor, planned domain.PlanStep) domain.PlanStep {
	if len(x.config.Sources) == 1 && x.Source(planned.Source) == nil && !x.HasRead(planned.Source) {
		planned.Source = ""
	}
	return planned
}

func adviseOnSQL(ctx context.Context, x *Executor, failed *domain.Step) string {
	if failed.Error.Class != fault.SQLError {
		return ""
	}
	for _, name := range x.TableNames() {
		if regexp.MustCompile(`(?i)\b(from|join)\s+` + regexp.QuoteMeta(name) + `\b`).MatchString(failed.Code) {
			return "SQL reads the database only, never an earlier step's table: use WITH."
		}
	}
	return cmp.Or(homeOfColumn(ctx, x, failed), tablesThereAre(ctx, x, failed))
}

// unknownColumn finds the column's bare name in each engine's complaint.
var unknownColumn = regexp.MustCompile(`(?i)\bcolumn (?:named )?["']?(?:\w+\.)*(\w+)["']?(?: does not exist| not found| cannot be resolved| in '|\s*$)`)

// homeOfColumn names the tables that have a column which the query sought in the wrong one.
func homeOfColumn(ctx context.Context, x *Executor, failed *domain.Step) string {
	complaint, _, _ := strings.Cut(x.ShownError(failed), "\n")
	match, source := unknownColumn.FindStringSubmatch(complaint), x.SourceOf(failed)
	if match == nil || source == nil {
		return ""
	}
	catalog, err := source.DB.Catalog(ctx, source.Role)
	if err != nil {
		return "" // The advice is only a help.
	}
	var homes []string
	for _, table := range catalog.Tables {
		if slices.ContainsFunc(table.Columns, func(column sqlstep.Column) bool { return strings.EqualFold(column.Name, match[1]) }) {
			homes = append(homes, table.SQLName)
		}
	}
	if len(homes) == 0 {
		return ""
	}
	return fmt.Sprintf("Only these tables have a column %s: %s. Join one of them, or do without it.", match[1], clip.Line(strings.Join(homes, ", "), 300))
}

var unknownTable = regexp.MustCompile(`(?i)^(?:relation|table) ["'][\w.]+["'] (?:does not|doesn't) exist`)

// tablesThereAre names a source's tables to a query that made one up, if they are few.
func tablesThereAre(ctx context.Context, x *Executor, failed *domain.Step) string {
	const mostNamed = 30
	source := x.SourceOf(failed)
	if source == nil || !unknownTable.MatchString(failed.Error.Message) {
		return ""
	}
	catalog, err := source.DB.Catalog(ctx, source.Role)
	if err != nil || len(catalog.Tables) > mostNamed {
		return ""
	}
	var names []string
	for _, table := range catalog.Tables {
		names = append(names, table.SQLName)
	}
	return "There is no such table. The tables are " + strings.Join(names, ", ") + "."
}

// meantColumn is PostgreSQL's hint, where it has one guess.
var meantColumn = regexp.MustCompile(`^column (\w+\.\w+) does not exist.*\nHint: Perhaps you meant to reference the column "(\w+\.\w+)"\.$`)

// Respelt is a failed query with the column that the database suggests in place of an unknown one. It is empty if there is
// no such hint.
func Respelt(failed *domain.Step) string {
	match := meantColumn.FindStringSubmatch(failed.Error.Message)
	if match == nil {
		return ""
	}
	code := regexp.MustCompile(`(?i)\b`+regexp.QuoteMeta(match[1])+`\b`).ReplaceAllLiteralString(failed.Code, match[2])
	if code == failed.Code {
		return ""
	}
	return code
}

var pivots = regexp.MustCompile(`(?i)pivot|unnest`)

func isPlainQuery(step *domain.Step) bool { return !pivots.MatchString(step.Code) }
