package grammar

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"quern/internal/domain"
	"quern/internal/period"
)

// Period is a query's range of days. Its zero value is all time.
type Period struct {
	During, From, Until string
	// Month is one that came with no year. Reading.InYear completes it.
	Month time.Month

	name        string       // such as "March 2024" or "last month"
	preposition string       // what goes before the name in a sentence
	wholeUnits  period.Grain // of "last 3 months", which means whole ones only beside "by month"
}

func (p Period) words() string { return strings.TrimSpace(p.preposition + " " + p.name) }

// Comparison is an earlier period to set beside the question's. Its zero value is none.
type Comparison struct {
	Compare string // as in a query
	words   string

	// As it was asked, until settleComparison: one unit back, or a period by name.
	unit  period.Grain
	named Period
}

// InYear completes a reading whose month had no year.
func (r Reading) InYear(year int) Reading {
	r.Period = monthOf(r.Period.Month, year)
	return r
}

// CountsFromEndOfData reports whether a period such as "last month" is to be counted back from the data's last day, as
// the description of a source that no longer grows may ask.
func CountsFromEndOfData(knowledge domain.Knowledge, p Period) bool {
	return (strings.HasPrefix(p.During, "last_") || p.During == "yesterday") && mentions(knowledge.Description, "from the end of the data")
}

// FixedOn replaces a relative period by the days that it has in a calendar, in the query and in the words.
func (r Reading) FixedOn(calendar period.Calendar) (Reading, error) {
	days, err := calendar.During(r.Period.During)
	if err != nil {
		return r, errors.New("it names a date that does not exist")
	}
	first, last := days.From, days.Until.AddDate(0, 0, -1)
	r.Period = Period{From: iso(first), Until: iso(days.Until), name: longDate(first) + " through " + longDate(last), preposition: "from"}
	quarter := fmt.Sprintf("q%d %d", (first.Month()+2)/3, first.Year())
	for _, name := range []string{iso(first), first.Format("2006-01"), quarter, first.Format("2006")} {
		named := periodNamed(strings.Fields(name))
		if same, err := calendar.During(named.During); err == nil && same == days {
			r.Period = named
		}
	}
	return r, nil
}

func monthOf(month time.Month, year int) Period {
	return Period{During: fmt.Sprintf("%d-%02d", year, month), name: fmt.Sprintf("%s %d", month, year), preposition: "in"}
}

const fiscalDoubt = `the source has a fiscal year, so a year or a quarter needs "fiscal" or "calendar" before it`

// isTwofold reports whether a unit's fiscal periods differ from the calendar's.
func (p *parser) isTwofold(g period.Grain) bool {
	return (g == period.Year || g == period.Quarter) && p.Calendar.Lag("fiscal_"+g) != 0
}

// unit reads a unit of the calendar and hands it on.
func (p *parser) unit(n number, take func(*state, period.Grain)) rule {
	var rules []rule
	for _, g := range period.Grains() {
		name, taken := spoken(string(g)), do(func(s *state) { take(s, g) })
		plain := seq(anyOf(n.forms(name)), do(func(s *state) { s.doubtIf(p.isTwofold(g), fiscalDoubt) }))
		rules = append(rules, seq(either(plain, anyOf(n.forms("calendar "+name))), taken))
	}
	return either(rules...)
}

func setGrain(s *state, g period.Grain) {
	s.doubtIf(s.Grain != "", "it groups by two periods")
	s.Grain = g
}

// grainAdjective reads the "monthly" of "monthly revenue".
func (p *parser) grainAdjective() rule {
	grains := map[string]period.Grain{
		"daily": period.Day, "weekly": period.Week, "monthly": period.Month, "quarterly": period.Quarter, "yearly": period.Year, "annual": period.Year,
	}
	return word(func(s *state, word string) bool {
		g, known := grains[word]
		s.doubtIf(p.isTwofold(g), fiscalDoubt)
		setGrain(s, g)
		return known
	})
}

// namedPeriodFirst reads the "2024" of "show 2024 revenue".
func (p *parser) namedPeriodFirst() rule { return seq(noPeriodYet, p.namedPeriod()) }

var noPeriodYet = do(func(s *state) { s.doubtIf(s.Period != Period{}, "it names two periods") })

// periodPhrase reads a period with the words that lead up to it.
func (p *parser) periodPhrase() rule {
	named := p.namedPeriod()
	open := func(phrase string, bound func(r period.Range) Period) rule {
		return seq(say(phrase), named, do(func(s *state) { s.Period = bound(p.rangeOf(s)) }))
	}
	from := func(day time.Time) Period {
		return Period{From: iso(day), name: longDate(day) + " on", preposition: "from"}
	}
	return seq(noPeriodYet, either(
		seq(maybe("in|for|during|on|of"), named),
		seq(maybe("in|for|during|over"), p.relativePeriod()),
		open("since", func(r period.Range) Period { return from(r.From) }),
		open("after", func(r period.Range) Period { return from(r.Until) }),
		open("before", func(r period.Range) Period {
			return Period{Until: iso(r.From), name: longDate(r.From), preposition: "before"}
		}),
		seq(say("from"), named, say("to|through"), func(start state) []state {
			begins := p.rangeOf(&start).From
			return seq(named, do(func(s *state) {
				ends := p.rangeOf(s)
				s.doubtIf(!ends.From.After(begins), "its period ends before it begins")
				s.Period = Period{From: iso(begins), Until: iso(ends.Until), name: start.Period.name + " through " + s.Period.name, preposition: "from"}
			}))(start)
		}),
	))
}

// rangeOf resolves the period that has just been read.
func (p *parser) rangeOf(s *state) period.Range {
	r, err := p.Calendar.Resolve(s.Period.From, s.Period.Until, s.Period.During)
	s.doubtIf(s.Period.Month != 0, "it names a month with no year")
	s.doubtIf(err != nil, "it names a date that does not exist")
	return r
}

func iso(day time.Time) string      { return day.Format(time.DateOnly) }
func longDate(day time.Time) string { return day.Format("2 January 2006") }

var (
	yearWord     = regexp.MustCompile(`^(19|20)\d\d$`)
	beginsPeriod = regexp.MustCompile(`^(q?\d|jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)`)
	quarterWord  = regexp.MustCompile(`^q[1-4]$`)
)

// The ways to write a day or a month. One with slashes is left out, as its order differs between countries.
var (
	dayLayouts   = []string{time.DateOnly, "2 January 2006", "2 Jan 2006", "January 2 2006", "Jan 2 2006", "January 2 , 2006", "Jan 2 , 2006"}
	monthLayouts = []string{"2006-01", "January 2006", "Jan 2006", "January of 2006"}
)

// namedPeriod reads a year, a quarter, a month or a day. It takes the longest, as "March 2024" is not two periods.
func (p *parser) namedPeriod() rule {
	return func(from state) []state {
		if len(from.words) == 0 || !beginsPeriod.MatchString(from.words[0]) {
			return nil
		}
		for n := min(len(from.words), 4); n > 0; n-- {
			s := from.skip(n)
			s.Period = periodNamed(from.words[:n])
			if s.Period != (Period{}) {
				s.doubtIf(strings.Contains(s.Period.During, "Q") && p.isTwofold(period.Year), "the source has a fiscal year, whose quarters are numbered otherwise")
				return []state{s}
			}
		}
		return nil
	}
}

func periodNamed(words []string) Period {
	text, last := strings.Join(words, " "), words[len(words)-1]
	switch {
	case yearWord.MatchString(text):
		return Period{During: text, name: text, preposition: "in"}
	case quarterWord.MatchString(words[0]) && yearWord.MatchString(last) && (len(words) == 2 || text == words[0]+" of "+last):
		quarter := strings.ToUpper(words[0])
		return Period{During: last + "-" + quarter, name: quarter + " " + last, preposition: "in"}
	}
	parse := func(layouts ...string) (time.Time, bool) {
		for _, layout := range layouts {
			if day, err := time.Parse(layout, text); err == nil {
				return day, true
			}
		}
		return time.Time{}, false
	}
	if day, ok := parse(dayLayouts...); ok {
		return Period{During: iso(day), name: longDate(day), preposition: "on"}
	}
	if day, ok := parse(monthLayouts...); ok {
		return monthOf(day.Month(), day.Year())
	}
	if day, ok := parse("January", "Jan"); ok {
		return Period{Month: day.Month()}
	}
	return Period{}
}

// relativePeriod stays relative in the query and in the words, so that a saved answer moves with the date.
// "The last year" is left out: it may be the twelve months up to today.
func (p *parser) relativePeriod() rule {
	is := func(s *state, during, preposition, name string) {
		s.Period = Period{During: during, preposition: preposition, name: name}
	}
	near := func(which string) rule {
		return seq(say(which), p.unit(singular, func(s *state, g period.Grain) {
			s.doubtIf(g == period.Day, twoReadings)
			is(s, which+"_"+string(g), "", which+" "+spoken(string(g)))
		}))
	}
	toDate := func(s *state, g period.Grain) { is(s, string(g)+"_to_date", "", "so far this "+spoken(string(g))) }
	short := func(phrase string, g period.Grain) rule {
		return seq(say(phrase), do(func(s *state) {
			s.doubtIf(p.isTwofold(g), fiscalDoubt)
			toDate(s, g)
		}))
	}
	return either(
		near("last"), near("this"),
		word(func(s *state, word string) bool {
			is(s, word, "", word)
			return word == "today" || word == "yesterday"
		}),
		seq(p.unit(singular, toDate), say("to date")), seq(say("so far this"), p.unit(singular, toDate)),
		seq(say("this"), p.unit(singular, toDate), say("so far")),
		short("ytd", period.Year), short("qtd", period.Quarter), short("mtd", period.Month),
		seq(maybe("the"), say("last|past"), p.lastUnits),
	)
}

// lastUnits reads the "30 days" or "3 full months" that follows "last".
func (p *parser) lastUnits(from state) []state {
	if len(from.words) == 0 {
		return nil
	}
	count := numberOf(from.words[0])
	if count < 2 || count > maxRanked {
		return nil
	}
	units := func(saidFull bool) rule {
		return p.unit(several, func(s *state, g period.Grain) {
			s.Period = Period{
				During: fmt.Sprintf("last_%d_%ss", count, g), name: fmt.Sprintf("the last %d full %ss", count, spoken(string(g))), preposition: "in",
			}
			if !saidFull && g != period.Day {
				s.Period.wholeUnits = g
			}
		})
	}
	return either(units(false), seq(say("full|whole|complete"), units(true)))(from.skip(1))
}

// comparison reads "compared with the previous month", "against a year earlier" and "vs 2023".
func (p *parser) comparison() rule {
	back := func(s *state, g period.Grain) { s.Before = Comparison{unit: g} }
	unit := p.unit(singular, back)
	periods := either(p.namedPeriod(), p.relativePeriod())
	return seq(
		either(say("compared with|compared to|vs|vs .|versus|against"), word(func(s *state, word string) bool { return s.mustCompare && word == "with" })),
		do(func(s *state) { s.doubtIf(s.Before != Comparison{}, "it has two comparisons") }),
		either(
			seq(maybe("the"), say("previous|prior"), unit),
			seq(say("the"), unit, say("before")),
			seq(say("a"), unit, say("earlier|before")),
			seq(maybe("the"), say("previous period|prior period|period before"), do(func(s *state) { s.Before = Comparison{Compare: period.PreviousPeriod} })),
			func(own state) []state {
				return seq(periods, do(func(s *state) { s.Before, s.Period = Comparison{named: s.Period}, own.Period }))(own)
			},
		),
	)
}

// settleComparison finds the query's comparison that gives just the days which were asked for.
func (p *parser) settleComparison(s *state) {
	asked := s.Before
	if asked == (Comparison{}) {
		return
	}
	if s.Period.Month != 0 {
		s.Before = Comparison{Compare: map[period.Grain]string{period.Month: period.PreviousPeriod, period.Year: period.PreviousYear}[asked.unit]}
		s.doubtIf(!s.Why || s.Before.Compare == "", "it names a month with no year")
		return
	}
	own := p.rangeOf(s)
	s.doubtIf(!own.IsBounded(), "it does not say which period to compare")
	s.doubtIf(!s.Why && own.Until.After(p.Calendar.Today.AddDate(0, 0, 1)), "it compares a period that is not over with a whole one")
	s.doubtIf(asked.Compare != "" && s.Grain != "", "the previous period may be that before each row, or before them all")
	if s.doubt != "" {
		return
	}
	for _, compare := range []string{period.PreviousYear, period.PreviousPeriod} {
		distance, err := own.Distance(compare, s.Grain)
		if err != nil || !p.isAsked(asked, compare, own, distance) {
			continue
		}
		s.Before = Comparison{Compare: compare, words: cmp.Or(asked.named.words(), "in the period before")}
		switch { // In a series each row has its own earlier period, so the name of the whole one would mislead.
		case s.Grain != "" && compare == period.PreviousYear:
			s.Before.words = "a year earlier"
		case s.Grain != "" || asked.unit != "":
			s.Before.words = "a " + spoken(string(cmp.Or(s.Grain, asked.unit))) + " earlier"
		}
		return
	}
	s.doubtIf(true, "it compares with something other than the period or the year before")
}

func (p *parser) isAsked(asked Comparison, compare string, own period.Range, distance period.Span) bool {
	switch {
	case asked.Compare != "":
		return asked.Compare == compare
	case asked.unit != "":
		return distance == asked.unit.Span()
	}
	named, err := p.Calendar.During(asked.named.During)
	earlier := own.Earlier(distance)
	return err == nil && asked.named.wholeUnits == "" && named.From.Equal(earlier.From) && named.Until.Equal(earlier.Until)
}
