package review

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	pg "github.com/pganalyze/pg_query_go/v6"

	"quern/frame"
)

const day = 24 * time.Hour

// period is a calendar day, week, month, quarter or year. Its dates are midnights in UTC, and end is the day after it.
type period struct {
	unit       string
	start, end time.Time
}

func (p period) holds(date time.Time) bool { return !date.Before(p.start) && date.Before(p.end) }

// incompletePeriod finds a time series whose last period is still running, or is one in which the data stops.
func (r *reviewer) incompletePeriod(ctx context.Context) []Finding {
	selects := slices.DeleteFunc(every[*pg.SelectStmt](r.root), func(sel *pg.SelectStmt) bool {
		return len(sel.GetGroupClause()) == 0 || len(selectedAggregates(sel)) == 0
	})
	if len(selects) == 0 || r.result.Head.Truncated() {
		return nil
	}
	last, ok := lastPeriod(ctx, r.result)
	if !ok {
		return nil
	}
	for _, sel := range selects {
		s := r.scope(sel)
		if dates := s.groupedDates(); dates != "" {
			return s.checkCoverage(ctx, dates, last)
		}
	}
	return nil
}

var dateType = regexp.MustCompile(`(?i)^(date|timestamp)[^\[]*$`)

// groupedDates is the stored date or timestamp column that the scope groups by, as the query spells it.
func (s *scope) groupedDates() string {
	keys, _ := s.groupKeys()
	for _, key := range keys {
		for _, ref := range own[*pg.ColumnRef](key.node) {
			if _, stored, ok := s.stored(ref); ok && dateType.MatchString(stored.Type) {
				first := s.index(ref.GetLocation())
				return s.cut(span{first, first + 2*len(ref.GetFields()) - 1})
			}
		}
	}
	return ""
}

func (s *scope) checkCoverage(ctx context.Context, dates string, last period) []Finding {
	ends, err := s.probe(ctx, s.over("CAST(MAX("+dates+") AS DATE), CURRENT_DATE", s.cut(s.from)), nil)
	if err != nil {
		return nil
	}
	latest, _ := ends.Time(0, 0)
	today, _ := ends.Time(0, 1)
	running := last.holds(today)
	if !last.holds(latest) || !running && !s.stopsEarly(ctx, dates, latest, last) {
		return nil
	}
	cause := "the data ends on " + latest.Format(time.DateOnly)
	if running {
		cause = "it is not over yet"
	}
	const advice = "Its figures are not comparable with those of the others."
	return []Finding{{
		Code:           "INCOMPLETE_PERIOD",
		Message:        fmt.Sprintf("The last %s, from %s, is incomplete: %s. %s", last.unit, last.start.Format(time.DateOnly), cause, advice),
		PrivateMessage: fmt.Sprintf("The last %s is incomplete. %s", last.unit, advice),
	}}
}

// stopsEarly reports whether the data ends before the period does. Data with gaps must be missing for three times
// its usual gap before that means anything.
func (s *scope) stopsEarly(ctx context.Context, dates string, latest time.Time, last period) bool {
	missing := (last.end.Sub(latest) - day).Hours()
	if missing <= 0 {
		return false
	}
	days := s.over("DISTINCT CAST("+dates+" AS DATE) AS d", s.cut(s.from))
	spread, err := s.probe(ctx, "SELECT MIN(d), COUNT(d) FROM ("+days+") days", nil)
	if err != nil {
		return false
	}
	first, _ := spread.Time(0, 0)
	count, _ := spread.Float(0, 1)
	usualGap := latest.Sub(first).Hours() / max(count-1, 1)
	return missing > 3*usualGap || usualGap == day.Hours()
}

// lastPeriod reads the result's first column of periods, whose length it infers from how they start.
func lastPeriod(ctx context.Context, result Result) (period, bool) {
	for column := range result.Head.Columns() {
		starts := periodStarts(ctx, result, column)
		if len(starts) < 2 {
			continue
		}
		all := func(test func(time.Time) bool) bool {
			return !slices.ContainsFunc(starts, func(t time.Time) bool { return !test(t) })
		}
		startEvery := func(months int) bool {
			return all(func(t time.Time) bool { return t.Day() == 1 && (int(t.Month())-1)%months == 0 })
		}
		// Only its name tells a column of fiscal years from one of the same month in several years.
		name, monthly := strings.ToLower(result.Head.Columns()[column].Name), startEvery(1)
		switch start := starts[len(starts)-1]; {
		case monthly && name == "fiscal_year":
			return period{"fiscal year", start, start.AddDate(1, 0, 0)}, true
		case monthly && name == "fiscal_quarter":
			return period{"fiscal quarter", start, start.AddDate(0, 3, 0)}, true
		case startEvery(12):
			return period{"year", start, start.AddDate(1, 0, 0)}, true
		case startEvery(3):
			return period{"quarter", start, start.AddDate(0, 3, 0)}, true
		case monthly:
			return period{"month", start, start.AddDate(0, 1, 0)}, true
		case all(func(t time.Time) bool { return t.Weekday() == start.Weekday() }):
			return period{"week", start, start.AddDate(0, 0, 7)}, true
		default:
			return period{"day", start, start.Add(day)}, true
		}
	}
	return period{}, false
}

// periodStarts lists a column's distinct dates in order, or nothing if it holds anything else.
func periodStarts(ctx context.Context, result Result, column int) []time.Time {
	starts := map[time.Time]bool{}
	add := func(batch *frame.Frame) error {
		for row := range batch.NumRows() {
			if batch.IsNull(row, column) {
				continue
			}
			start, ok := periodStart(batch, row, column)
			if !ok {
				return errNoPeriod
			}
			starts[start] = true
		}
		return nil
	}
	// Most columns are ruled out by their first rows, with no need to read the rest.
	if add(result.Head) != nil || result.Each(ctx, add) != nil {
		return nil
	}
	return slices.SortedFunc(maps.Keys(starts), time.Time.Compare)
}

var errNoPeriod = errors.New("a cell is not the start of a period")

var (
	periodLabel = regexp.MustCompile(`^((?:19|20|21)\d\d)(?:[-/ ]?Q([1-4])|[-/](\d\d)(?:[-/](\d\d))?)?$`)
	partName    = regexp.MustCompile(`(month|quarter)$`)
	yearName    = regexp.MustCompile(`(?i)year|^yr?$|^extract$|^date_part$`)
)

func periodStart(result *frame.Frame, row, column int) (time.Time, bool) {
	described := result.Columns()[column]
	if instant, ok := result.Time(row, column); ok {
		return time.Date(instant.Year(), instant.Month(), instant.Day(), 0, 0, 0, 0, time.UTC), true // the date in the result's zone
	}
	parts := periodLabel.FindStringSubmatch(result.Text(row, column))
	if parts == nil || described.Type.Numeric() && !yearName.MatchString(described.Name) {
		return time.Time{}, false
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text)
		return max(n, 1)
	}
	month := max(3*number(parts[2])-2, number(parts[3]))
	if next := column + 1; described.Type.Numeric() && next < len(result.Columns()) {
		// A year may be followed by its month or quarter.
		months := map[string]int{"month": 1, "quarter": 3}[partName.FindString(strings.ToLower(result.Columns()[next].Name))]
		month = 1 + months*(number(result.Text(row, next))-1)
	}
	return time.Date(number(parts[1]), time.Month(month), number(parts[4]), 0, 0, 0, 0, time.UTC), true
}
