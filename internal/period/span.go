package period

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Grain is a unit of the calendar. Weeks begin on Monday.
type Grain string

// The grains.
const (
	Day           Grain = "day"
	Week          Grain = "week"
	Month         Grain = "month"
	Quarter       Grain = "quarter"
	Year          Grain = "year"
	FiscalQuarter Grain = "fiscal_quarter"
	FiscalYear    Grain = "fiscal_year"
)

// Grains lists them all, the shortest first.
func Grains() []Grain { return []Grain{Day, Week, Month, Quarter, FiscalQuarter, Year, FiscalYear} }

// ParseGrain reads a grain's name, in any case.
func ParseGrain(name string) (Grain, bool) {
	grain := Grain(canonical(name))
	return grain, slices.Contains(Grains(), grain)
}

// canonical makes "Last month" last_month.
func canonical(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), "_") }

// Span is the grain's length.
func (g Grain) Span() Span {
	switch g {
	case Day:
		return Span{Days: 1}
	case Week:
		return Span{Days: 7}
	case Month:
		return Span{Months: 1}
	case Quarter, FiscalQuarter:
		return Span{Months: 3}
	}
	return Span{Months: 12}
}

// Span is a length of time. Months have no fixed number of days, so the two are kept apart.
type Span struct{ Months, Days int }

// maxCount keeps every date within the years that all engines have.
const maxCount = 9999

// ParseSpan reads a length such as "3 months" or "1 week".
func ParseSpan(text string) (Span, error) {
	number, unit, _ := strings.Cut(canonical(text), "_")
	count, err := strconv.Atoi(number)
	grain, known := ParseGrain(strings.TrimSuffix(unit, "s"))
	if err != nil || !known || count < 1 || count > maxCount {
		return Span{}, fmt.Errorf("%.40q is not a length of time, such as 7 days, 3 months or 1 year", text)
	}
	return grain.Span().Times(count), nil
}

// IsZero reports whether the span is empty.
func (s Span) IsZero() bool { return s == Span{} }

// Times is n such spans.
func (s Span) Times(n int) Span { return Span{s.Months * n, s.Days * n} }

// Plus is both spans together.
func (s Span) Plus(other Span) Span { return Span{s.Months + other.Months, s.Days + other.Days} }

// Add moves a date as SQL does: by the months first, stopping at the end of a shorter month.
func (s Span) Add(date time.Time) time.Time {
	first := time.Date(date.Year(), date.Month()+time.Month(s.Months), 1, 0, 0, 0, 0, time.UTC)
	length := first.AddDate(0, 1, -1).Day()
	return first.AddDate(0, 0, min(date.Day(), length)-1+s.Days)
}

// Back is the first date that Add takes to the given one or beyond. It moves the end of a Range: the days before
// 31 March, a month earlier, are the days before 1 March.
func (s Span) Back(date time.Time) time.Time {
	earlier := Span{Months: -s.Months}.Add(date.AddDate(0, 0, -s.Days))
	if s.Add(earlier).Before(date) {
		return earlier.AddDate(0, 0, 1)
	}
	return earlier
}
