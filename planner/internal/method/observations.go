package method

import (
	"regexp"
	"slices"

	"quern/frame"
)

// A method counts each row as one observation. Rows that a query has merged or cut off give a plausible, wrong figure.

var (
	aggregates  = regexp.MustCompile(`(?i)\b(avg|sum|count|min|max|corr|stddev\w*|var_\w+|variance|regr_\w+|percentile_\w+)\s*\(`)
	merges      = regexp.MustCompile(`(?i)\b(select\s+distinct|group\s+by)\b`)
	cutsOff     = regexp.MustCompile(`(?i)\b(limit\s+\d+|fetch\s+first\s+\d+\s+rows\s+only)[\s;]*$`)
	aboutGroups = regexp.MustCompile(`(?i)\b(each|per|daily|weekly|monthly|yearly|number of|average|revenue|sales)\b`)
	aboutFew    = regexp.MustCompile(`(?i)\b(top|bottom|first|last|latest|recent|sample|largest|biggest|smallest|highest|lowest)\b`)
)

// QueryFlaw says why the rows of a query are not the question's observations. It is empty if they may be.
func QueryFlaw(question, query string, columns []frame.Column, rows int) string {
	summed, hasID := aggregates.MatchString(query), len(usable(columns)) < len(columns)
	switch {
	case summed && (rows < fewestRows || !aboutGroups.MatchString(question)), !summed && !hasID && merges.MatchString(query):
		return "the query must give single rows, with no DISTINCT, GROUP BY, AVG, SUM or COUNT"
	case cutsOff.MatchString(query) && !aboutFew.MatchString(question):
		return "the query must give all the rows, with no LIMIT"
	}
	return ""
}

// CastFlaw finds a query that groups its rows and has a number which the cast ignores, such as how many rows each stands for.
func (m *Method) CastFlaw(query string, columns []frame.Column, cast Cast) string {
	ignored := func(column frame.Column) bool {
		return column.Type.Numeric() && !calendar.MatchString(column.Name) && !slices.Contains(cast, column.Name)
	}
	if len(cast) == len(m.Roles) && aggregates.MatchString(query) && slices.ContainsFunc(usable(columns), ignored) {
		return "the query must select only " + m.Rows + ", with one row for each observation"
	}
	return ""
}
