// Package grammar reads plain questions about compiled metrics, and words their answers. It does no I/O.
//
// A question is read only if every word has a place, there is one way to place them, and that way raises no doubt.
// Whatever else there is belongs to a model.
package grammar

import (
	"errors"
	"reflect"
	"slices"
	"strconv"

	"quern/internal/domain"
	"quern/internal/period"
)

const (
	maxWords    = 40
	maxRanked   = 1000
	twoReadings = "it can be read in more than one way"
)

// Reading is what a question asks for.
type Reading struct {
	Metrics []domain.Metric
	By      []string     // dimensions
	Grain   period.Grain // empty if it is not grouped by a period
	Filters []Filter
	Period  Period
	Before  Comparison
	Rank    Rank
	Why     bool // it asks where a change lies
	// Caveat is set if this is only the likeliest meaning, and says what was assumed.
	Caveat string

	cutEnds  bool // the first or the last period of a series may be only a part of one
	isLatest bool // with no period, the first metric is a balance or a window as it stands now
}

// Filter keeps, or leaves out, some values of a dimension.
type Filter struct {
	Dimension string
	Values    []string
	Negated   bool
	Unnamed   bool // the question gave the values alone
	each      bool // they were joined by "and"
}

// Rank orders the groups by the metric. Its zero value does not.
type Rank struct {
	Highest, Lowest bool
	Count           int // 0 means all
}

// Read gives a question's one meaning. The error says why there is none, and quotes nothing but the question.
func (v Vocabulary) Read(question string) (Reading, error) { return v.parser().read(question) }

// parser is the grammar over one vocabulary. It is not safe for concurrent use.
type parser struct {
	Vocabulary
	question        string
	root, modifiers rule
}

func (v Vocabulary) parser() *parser {
	p := &parser{Vocabulary: v}
	p.modifiers = p.anyModifiers()
	opening := optional(p.periodPhrase(), maybe(","))
	p.root = seq(maybe("please|can you|could you"), opening, either(p.measure(), p.ranking(), p.why()), maybe("please|, please"))
	return p
}

func (p *parser) read(question string) (Reading, error) {
	p.question = question
	words := wordsOf(question)
	if len(words) > maxWords {
		return Reading{}, errors.New("it is too long")
	}
	whole := slices.DeleteFunc(p.root(state{words: words}), func(s state) bool { return len(s.words) > 0 })
	if len(whole) == 0 {
		return Reading{}, errors.New("not every word of it is a metric, a dimension, a value or a period in a known place")
	}
	for i := range whole {
		s := &whole[i]
		if s.doubt == "" {
			p.judge(s)
		}
		s.doubtIf(!reflect.DeepEqual(s.Reading, whole[0].Reading), twoReadings)
		if s.doubt != "" {
			return Reading{}, errors.New(s.doubt)
		}
	}
	return whole[0].Reading, nil
}

var (
	article = maybe("the|our")
	lead    = either(
		maybe("what was|plot|chart|graph|break down"),
		seq(say("what were|show|show me|give me|tell me"), do(func(s *state) { s.shown = true })),
		seq(say("list"), do(func(s *state) { s.listed = true })),
		seq(say("what is|what are|whats"), do(func(s *state) {
			s.shown = true
			s.mustNarrow = len(s.words) > 0 && !slices.Contains([]string{"the", "our", "total"}, s.words[0])
		})),
		seq(say("compare"), do(func(s *state) { s.mustCompare = true })),
	)
)

// measure reads "total app revenue and orders by country in 2024", and "how many orders were there last month".
func (p *parser) measure() rule {
	total := seq(say("total|overall"), do(func(s *state) { s.totalled = true }))
	subject := seq(optional(p.grainAdjective()), p.subject())
	dated := seq(p.namedPeriodFirst(), subject)
	more := upTo(3, say("and|,|, and"), article, p.metric())
	return seq(either(
		seq(lead, article, optional(total), optional(counted(say("number of|count of"))), either(subject, dated), more),
		seq(counted(say("how many")), p.subject(), maybe("are there|were there|do we have|did we have|did we get|came")),
		seq(say("how much"), do(func(s *state) { s.weighed = true }), p.subject(), maybe("was there|did we make|did we have|did we get")),
	), p.modifiers, optional(say("in total|overall"), do(func(s *state) { s.totalled = true })))
}

func counted(phrase rule) rule { return seq(phrase, do(func(s *state) { s.counted = true })) }

// subject is a metric, perhaps with a value before it.
func (p *parser) subject() rule {
	var adjectives []rule
	for _, d := range p.Knowledge.Dimensions {
		adjectives = append(adjectives, seq(openFilter(d, false), p.value(d), unnamed(d)))
	}
	alone := do(func(s *state) {
		s.doubtIf(len(s.words) > 0 && (s.words[0] == "and" || s.words[0] == ","), "it is not clear which metrics the value narrows")
	})
	return either(p.metric(), seq(either(adjectives...), p.metric(), alone))
}

// ranking reads "top 5 countries by revenue", and "which country had the most orders".
func (p *parser) ranking() rule {
	highest := do(func(s *state) { s.Rank.Highest = true })
	lowest := do(func(s *state) { s.Rank.Lowest = true })
	sized := do(func(s *state) { s.sized = true })
	count := word(func(s *state, word string) bool {
		s.Rank.Count = numberOf(word)
		return s.Rank.Count > 0 && s.Rank.Count <= maxRanked
	})
	one := seq(p.group(singular), do(func(s *state) { s.Rank.Count = 1 }))
	groups := either(one, seq(optional(count), p.group(several)))
	end := either(seq(say("top"), highest), seq(say("bottom"), lowest))
	superlative := seq(maybe("the"), either(
		seq(say("most"), highest), seq(say("least"), lowest), seq(counted(say("fewest")), lowest),
		seq(say("highest|largest|biggest|greatest"), sized, highest), seq(say("lowest|smallest"), sized, lowest),
	))
	measured := seq(optional(say("total"), do(func(s *state) { s.totalled = true })), optional(counted(say("number of"))), p.subject())
	return seq(either(
		seq(either(lead, say("which are|which were|who are|who were")), article, end, groups, p.modifiers, say("by"), measured),
		seq(lead, article, groups, say("with"), superlative, measured),
		seq(say("which|what"), groups, p.modifiers, say("had|has|have|got|made|generated|brought in"), superlative, measured),
	), p.modifiers)
}

// why reads "why did revenue fall in March". The answer finds out for itself which way the metric went.
func (p *parser) why() rule {
	subject := seq(article, p.subject(), p.modifiers)
	return seq(do(func(s *state) { s.Why = true }), either(
		seq(say("why did"), subject, say("fall|drop|dip|decline|decrease|go down|shrink|rise|grow|increase|go up|jump|spike|change")),
		seq(say("why was|why were|why is|why are"), subject, say("up|down|higher|lower")),
		seq(say("explain|what drove|what caused"), say("the"), say("change|fall|drop|dip|decline|decrease|rise|increase|jump|spike"), say("in"),
			article, p.subject()),
	), p.modifiers)
}

// anyModifiers reads groups, filters, a period and a comparison, in any order.
func (p *parser) anyModifiers() rule {
	groups := seq(
		either(
			seq(say("by|broken down by|split by|grouped by"), p.group(singular|several)),
			seq(say("per"), p.group(singular), do(func(s *state) { s.assumeIf(true, `"Per" was taken to mean "by", not an average.`) })),
			seq(say("for each|of each|in each|for every"), p.group(singular)),
		),
		optional(say("and|and by|,"), p.group(singular|several)),
	)
	return upTo(6, maybe(","), either(groups, p.filter(), p.periodPhrase(), p.comparison()))
}

func (p *parser) metric() rule {
	var rules []rule
	for _, m := range offered(p.Knowledge) {
		rules = append(rules, seq(anyOf(metricNames(m)), do(func(s *state) {
			s.doubtIf(slices.Contains(s.Metrics, m), "it names a metric twice")
			s.Metrics = with(s.Metrics, m)
		})))
	}
	return either(rules...)
}

// number is a noun's: singular, several or both.
type number int

const (
	singular number = 1 << iota
	several
)

func (n number) forms(nouns ...string) (forms []string) {
	if n&singular != 0 {
		forms = append(forms, nouns...)
	}
	if n&several != 0 {
		forms = append(forms, plurals(nouns)...)
	}
	return forms
}

// group reads a dimension or a unit of the calendar.
func (p *parser) group(n number) rule {
	rules := []rule{p.unit(n, setGrain)}
	for _, d := range p.Knowledge.Dimensions {
		rules = append(rules, seq(anyOf(n.forms(dimensionNames(d)...)), do(func(s *state) {
			s.doubtIf(slices.Contains(s.By, d.Name), "it groups by a dimension twice")
			s.By = with(s.By, d.Name)
		})))
	}
	return either(rules...)
}

// numberOf gives 0 for a word that is no count.
func numberOf(word string) int {
	if n, err := strconv.Atoi(word); err == nil {
		return n
	}
	n, _ := domain.SpelledNumber(word)
	return n
}

// OnlyCounts reports whether each of the metrics counts rows or distinct values.
func (r Reading) OnlyCounts() bool {
	return !slices.ContainsFunc(r.Metrics, func(m domain.Metric) bool { return !countsRows(m) })
}

// groups are the grain, if there is one, and then the dimensions.
func (r Reading) groups() []string {
	if r.Grain == "" {
		return r.By
	}
	return append([]string{string(r.Grain)}, r.By...)
}
