package values

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

const (
	headRows    = 1000
	deepRows    = 500_000
	deepValues  = 100_000
	longestText = 100 // anything longer is prose, not a name

	queryTimeout = 2 * time.Second
)

var (
	textType   = regexp.MustCompile(`(?i)^(character|char|varchar|bpchar|(tiny|medium|long|ci)?text|enum)\b[^\[]*$`)
	secretName = regexp.MustCompile(`(?i)passw|secret|api_?key|private_?key|(^|_)(pwd|token|hash|salt|ssn|cvv|iban|card_?number)($|_)`)
)

// Readable reports whether a column holds text, and is not named like a secret.
func Readable(column engine.Column) bool {
	return textType.MatchString(column.Type) && !secretName.MatchString(column.Name)
}

// Reader runs bounded queries for stored values as one role.
type Reader struct {
	Engine engine.Engine
	Role   string
}

func (r Reader) run(ctx context.Context, sql string, maxRows int) (*frame.Frame, error) {
	timeout := r.Engine.Dialect().Allow(queryTimeout)
	return r.Engine.Query(ctx, engine.Query{SQL: sql, Role: r.Role, MaxRows: maxRows, MaxBytes: 32 << 20, Timeout: timeout})
}

// AsText is a readable column as an expression to which text functions apply.
func AsText(column engine.Column) string {
	if strings.HasPrefix(column.Type, "enum ") { // PostgreSQL's enums are not text
		return "CAST(" + column.SQLName + " AS text)"
	}
	return column.SQLName
}

func clipped(column engine.Column) string {
	return fmt.Sprintf("SUBSTR(%s, 1, %d)", AsText(column), longestText+1)
}

func (r Reader) head(ctx context.Context, table *tableProfile) (*frame.Frame, error) {
	list := make([]string, len(table.columns))
	for i, column := range table.columns {
		list[i] = clipped(*column.Column)
	}
	return r.run(ctx, fmt.Sprintf("SELECT %s FROM %s LIMIT %d", strings.Join(list, ", "), table.name, headRows), headRows)
}

// Distinct lists up to 100,000 values from the first 500,000 rows of a readable column.
func (r Reader) Distinct(ctx context.Context, table string, column engine.Column) ([]string, error) {
	result, err := r.run(ctx, fmt.Sprintf("SELECT DISTINCT v FROM (SELECT %s AS v FROM %s LIMIT %d) head LIMIT %d",
		clipped(column), table, deepRows, deepValues), deepValues)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(tally(result, 0))), nil
}

func tally(result *frame.Frame, column int) map[string]int {
	counts := map[string]int{}
	for row := range result.NumRows() {
		if value := result.Text(row, column); value != "" && utf8.RuneCountInString(value) <= longestText {
			counts[value]++
		}
	}
	return counts
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}
