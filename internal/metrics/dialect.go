package metrics

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"quern/internal/period"
	"quern/sqlstep"
)

// dialect is an engine's name. Its methods spell all that differs between engines.
type dialect string

const (
	postgres dialect = "postgres"
	duckDB   dialect = "duckdb"
	mySQL    dialect = "mysql"
	trino    dialect = "trino"
)

func (d dialect) quoteMark() string {
	if d == mySQL {
		return "`"
	}
	return `"`
}

func (d dialect) quote(name string) string {
	mark := d.quoteMark()
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

func dateLiteral(date time.Time) string { return "DATE '" + date.Format(time.DateOnly) + "'" }

func asDate(sql string) string { return "CAST(" + sql + " AS date)" }

// moved adds a span to a date, or with the sign "-" takes it away.
func moved(date, sign string, span period.Span) string {
	if span.Months != 0 {
		date += fmt.Sprintf(" %s INTERVAL '%d' MONTH", sign, span.Months)
	}
	if span.Days != 0 {
		date += fmt.Sprintf(" %s INTERVAL '%d' DAY", sign, span.Days)
	}
	return date
}

// startOf is the first day of the period that holds a date or an instant, as a date.
func (d dialect) startOf(calendar period.Calendar, grain period.Grain, moment string) string {
	if grain == period.Day {
		return asDate(moment)
	}
	lag := period.Span{Months: calendar.Lag(grain)}
	unit := period.Grain(strings.TrimPrefix(string(grain), "fiscal_"))
	return asDate(moved(d.truncate(unit, moved(moment, "-", lag)), "+", lag))
}

func (d dialect) truncate(unit period.Grain, moment string) string {
	if d != mySQL {
		return fmt.Sprintf("date_trunc('%s', %s)", unit, moment)
	}
	return fmt.Sprintf(map[period.Grain]string{
		period.Week:    "DATE(%[1]s) - INTERVAL WEEKDAY(%[1]s) DAY",
		period.Month:   "DATE_FORMAT(%s, '%%Y-%%m-01')",
		period.Quarter: "MAKEDATE(YEAR(%[1]s), 1) + INTERVAL (QUARTER(%[1]s) - 1) QUARTER",
		period.Year:    "MAKEDATE(YEAR(%s), 1)",
	}[unit], moment)
}

// inSessionZone matters on Trino alone, where an instant keeps the zone that it was stored with.
func (d dialect) inSessionZone(moment string, column *sqlstep.Column) string {
	if d == trino && column != nil && strings.HasSuffix(column.Type, "with time zone") {
		return "at_timezone(" + moment + ", current_timezone())"
	}
	return moment
}

// series selects "starts", the dates from first_day to last_day of the relation bounds, a grain apart.
func (d dialect) series(bounds string, grain period.Grain) string {
	step := strings.TrimPrefix(moved("", "+", grain.Span()), " + ")
	dates := "generate_series(CAST(first_day AS timestamp), CAST(last_day AS timestamp), " + step + ")"
	switch d {
	case mySQL:
		return countedSeries(bounds, grain)
	case trino:
		return "SELECT starts\nFROM " + bounds + "\nCROSS JOIN UNNEST(IF(first_day <= last_day, sequence(first_day, last_day, " + step + "))) AS series (starts)"
	case duckDB:
		dates = "unnest(" + dates + ")"
	}
	return "SELECT " + asDate(dates) + " AS starts\nFROM " + bounds
}

// countedSeries counts with digits, because MariaDB ends a recursion after 1,000 rows with no more than a warning.
func countedSeries(bounds string, grain period.Grain) string {
	const digits = "(SELECT 0 AS n UNION ALL SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3 UNION ALL SELECT 4 " +
		"UNION ALL SELECT 5 UNION ALL SELECT 6 UNION ALL SELECT 7 UNION ALL SELECT 8 UNION ALL SELECT 9)"
	const daysOfAllDates = 9000 * 366
	span := grain.Span()
	size, unit, leastDays := span.Months, "MONTH", 28
	if span.Months == 0 {
		size, unit, leastDays = span.Days, "DAY", 1
	}
	from := bounds
	var terms, conditions []string
	for place := 0; size*leastDays < daysOfAllDates; place, size = place+1, 10*size {
		from += fmt.Sprintf("\nCROSS JOIN %s AS d%d", digits, place)
		terms = append(terms, fmt.Sprintf("%d * d%d.n", size, place))
		// Each digit is bounded by itself too, so that a short series does not pay for the places of a long one.
		conditions = append(conditions, fmt.Sprintf("%d * d%d.n <= DATEDIFF(last_day, first_day)", size*leastDays, place))
	}
	starts := fmt.Sprintf("first_day + INTERVAL (%s) %s", strings.Join(terms, " + "), unit)
	return "SELECT " + starts + " AS starts\nFROM " + from + where(append(conditions, starts+" <= last_day"))
}

// divide keeps the fraction, which whole numbers lose on most engines and decimals on some, and gives null for a zero divisor.
func (d dialect) divide(dividend, divisor string) string {
	wide := "double"
	if d == postgres {
		wide = "numeric"
	}
	return fmt.Sprintf("CAST(%s AS %s) / NULLIF(%s, 0)", dividend, wide, divisor)
}

// asWhole keeps a sum of counts a whole number.
func (d dialect) asWhole(sql string) string {
	if d == mySQL {
		return "CAST(" + sql + " AS signed)"
	}
	return "CAST(" + sql + " AS bigint)"
}

// contains looks for a text as it is, with no wildcards, in any case.
func (d dialect) contains(field, text string, isText bool) string {
	find, textType := "strpos", "varchar"
	if d == mySQL {
		find, textType = "instr", "char"
	}
	if !isText {
		field = "CAST(" + field + " AS " + textType + ")"
	}
	return fmt.Sprintf("%s(lower(%s), lower(%s)) > 0", find, field, text)
}

// nullOf stands for a column of a row that is not there.
func (d dialect) nullOf(column *sqlstep.Column) string {
	if d == mySQL {
		return "NULL"
	}
	return "CAST(NULL AS " + column.Type + ")"
}

// sortKey puts nulls last. MySQL needs the column's SQL for that, as its name could also be that of an input.
func (d dialect) sortKey(name, sql string, descending bool) string {
	switch {
	case descending && d == mySQL:
		return name + " DESC"
	case descending:
		return name + " DESC NULLS LAST"
	case d == mySQL:
		return "(" + sql + ") IS NULL, " + name
	}
	return name
}

// Each engine's names for the types that values are fitted to.
var (
	textType      = regexp.MustCompile(`(?i)^((var)?char(acter)?( varying)?(\(\d+\))?|(tiny|medium|long|ci)?text)$`)
	numberType    = regexp.MustCompile(`(?i)^(u?(tiny|small|medium|big|huge)?int(eger)?|numeric|decimal|real|float|double( precision)?)(\([\d, ]+\))?( unsigned)?$`)
	timestampType = regexp.MustCompile(`(?i)^(datetime|timestamp)[^\[]*$`)
	flagType      = regexp.MustCompile(`(?i)^(boolean|tinyint\(1\))$`)
	momentType    = regexp.MustCompile(`(?i)^(date|timestamp)[^\[]*$`)
)
