package grammar

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/internal/domain"
)

// filter reads "in Germany or France", "from business customers", "for the Tea category", "where channel is not app".
func (p *parser) filter() rule {
	var rules []rule
	for _, d := range p.Knowledge.Dimensions {
		name, rows := anyOf((singular | several).forms(dimensionNames(d)...)), anyOf(rowNames(d))
		values := p.values(d)
		phrase := seq(maybe("the"), either(
			seq(values, optional(rows), unnamed(d)),
			seq(rows, say("in|from"), maybe("the"), values, unnamed(d)),
			seq(name, values),
			seq(values, name),
		))
		rules = append(rules,
			seq(say("in|for|from|on|of|via|with|among"), openFilter(d, false), phrase),
			seq(say("excluding|except|except for|except in|other than|outside|outside of|not in|not from|without"), openFilter(d, true), phrase),
			seq(say("where"), maybe("the"), name, either(
				seq(say("is|="), openFilter(d, false)), seq(say("is not|isnt|! ="), openFilter(d, true)),
			), values),
		)
	}
	return either(rules...)
}

func openFilter(d domain.Dimension, negated bool) rule {
	return do(func(s *state) {
		for _, earlier := range s.Filters {
			s.doubtIf(earlier.Dimension == d.Name, "it has two filters on one dimension")
			s.doubtIf(earlier.Negated, "it is not clear how much it leaves out")
		}
		s.Filters = with(s.Filters, Filter{Dimension: d.Name, Negated: negated})
	})
}

// lastFilter gives the filter that is being read, to be changed.
func (s *state) lastFilter() *Filter {
	s.Filters = slices.Clone(s.Filters)
	return &s.Filters[len(s.Filters)-1]
}

func (p *parser) values(d domain.Dimension) rule {
	value := p.value(d)
	next := seq(maybe("the"), value)
	each := do(func(s *state) { s.lastFilter().each = true })
	return seq(value, optional(upTo(8, say(","), next), maybe(","), either(say("or"), seq(say("and"), each)), next))
}

// value reads one stored value into the open filter.
func (p *parser) value(d domain.Dimension) rule {
	known := p.Values[d.Name].stored
	return func(from state) (next []state) {
		for n := 1; n <= min(len(from.words), maxValueWords); n++ {
			stored := known[strings.Join(from.words[:n], " ")]
			if stored == nil {
				continue
			}
			s, value := from.skip(n), stored[0]
			isCode := utf8.RuneCountInString(value) <= 2 // "for us" is not "for US".
			s.doubtIf(len(stored) > 1, "a value in it is stored in several spellings")
			s.doubtIf((p.Verbatim || isCode) && !strings.Contains(p.question, value), "a value in it must be typed exactly as it is stored")
			f := s.lastFilter()
			f.Values = with(f.Values, value)
			next = append(next, s)
		}
		return next
	}
}

// ordinary are words that are more likely meant as words than as some dimension's value.
var ordinary = strings.Fields(`a all any average both each every expected forecast gross half it last lost max maximum me mean median min
	minimum missing more most my net new next no none not other others our projected rest same that the them these this those top total
	typical unique unknown`)

// unnamed marks a filter whose dimension is known only from its values.
func unnamed(d domain.Dimension) rule {
	return do(func(s *state) {
		f := s.lastFilter()
		f.Unnamed = true
		s.doubtIf(hasDirection(d), "a value in it needs its dimension's name")
		for _, value := range f.Values {
			s.doubtIf(slices.Contains(ordinary, keyOf(value)) || !strings.ContainsFunc(value, unicode.IsLetter), "a value in it needs its dimension's name")
		}
	})
}
