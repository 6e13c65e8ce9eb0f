package grammar

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Completion is a way to go on with a question.
type Completion struct {
	Text  string `json:"text"`  // the whole question, once it is accepted
	Label string `json:"label"` // what it adds
	Kind  string `json:"kind"`  // metric, dimension, value, period or verified
}

const (
	maxCompletions = 8
	maxCandidates  = 120 // each is parsed
	maxTypedWords  = 4   // of the phrase that is being completed
)

var (
	typedWord    = regexp.MustCompile(`\S+`)
	leadsToValue = regexp.MustCompile(`(?i)\b(in|for|from|of|on|with|excluding|except|or|is) +$`)
)

// Complete suggests how to go on from what has been typed. It offers what gives a question of the grammar, and failing
// that the names that the last words may begin. canAnswer has the last word on a reading.
func (v Vocabulary) Complete(typed string, canAnswer func(Reading) bool) []Completion {
	ready, others := []Completion{}, []Completion{}
	begun := essence(typed)
	for _, pair := range v.Knowledge.Verified {
		question := essence(pair.Question)
		if len(ready) < maxCompletions/2 && question != begun && strings.Contains(" "+question, " "+begun) && !isDated(pair) {
			ready = append(ready, Completion{Text: pair.Question, Label: pair.Question, Kind: "verified"})
		}
	}
	p := v.parser()
	for _, c := range v.candidates(typed) {
		reading, err := p.read(c.Text)
		if err == nil && canAnswer(reading) {
			ready = append(ready, c)
		} else if c.isName() && !strings.HasSuffix(typed, " ") {
			others = append(others, c)
		}
		if len(ready) >= maxCompletions {
			break
		}
	}
	if len(ready) == 0 {
		return others[:min(len(others), maxCompletions)]
	}
	return ready
}

// isName reports whether it finishes something that a model would need spelt right too.
func (c Completion) isName() bool {
	return c.Kind != "period" && !strings.Contains(" "+c.Label, " by ") && !strings.HasPrefix(c.Label, "why ")
}

// candidates finish the last words, the longest match first. After a space they also begin a new phrase.
func (v Vocabulary) candidates(typed string) (found []Completion) {
	words := typedWord.FindAllStringIndex(typed, -1)
	var starts []int
	for _, at := range words[max(0, len(words)-maxTypedWords):] {
		starts = append(starts, at[0])
	}
	if typed == "" || strings.HasSuffix(typed, " ") {
		starts = append(starts, len(typed))
	}
	phrases := v.phrases(NamesMetric(v.Knowledge, typed))
	for _, start := range starts {
		begun := keyOf(typed[start:])
		if begun == "" && start < len(typed) {
			continue
		}
		offer := func(key, label, kind string) bool {
			if !strings.HasPrefix(key, begun) || key == begun || len(found) >= maxCandidates {
				return false
			}
			text := typed[:start] + label
			if !slices.ContainsFunc(found, func(c Completion) bool { return strings.EqualFold(c.Text, text) }) {
				found = append(found, Completion{Text: text, Label: label, Kind: kind})
			}
			return true
		}
		if begun != "" || !leadsToValue.MatchString(typed) {
			for _, phrase := range phrases {
				offer(keyOf(phrase.Label), phrase.Label, phrase.Kind)
			}
		}
		if v.Verbatim {
			continue
		}
		for _, d := range v.Knowledge.Dimensions {
			values, offered := v.Values[d.Name], 0
			for _, key := range values.keys {
				if offered < maxCompletions && offer(key, values.stored[key][0], "value") {
					offered++
				}
			}
		}
	}
	return found
}

// phrases are all that can be offered but for values, the likeliest first.
func (v Vocabulary) phrases(hasMetric bool) []Completion {
	metrics := offered(v.Knowledge)
	if len(metrics) == 0 {
		return nil
	}
	var subjects, modifiers []Completion
	add := func(to *[]Completion, kind string, labels ...string) {
		for _, label := range labels {
			*to = append(*to, Completion{Label: label, Kind: kind})
		}
	}
	for _, m := range metrics {
		add(&subjects, "metric", spoken(m.Name))
	}
	first := subjects[0].Label
	add(&modifiers, "period", "by month", "last month", "last year")
	for _, d := range v.Knowledge.Dimensions {
		ranked := plural(spoken(d.Name)) + " by " + first
		add(&modifiers, "dimension", "by "+spoken(d.Name), spoken(d.Name))
		add(&subjects, "dimension", ranked, "top 5 "+ranked)
	}
	lastYear := strconv.Itoa(v.Calendar.Today.Year() - 1)
	add(&modifiers, "period", "by quarter", "by year", "by week", "by day", "in "+lastYear, "last quarter", "last week", "this month", "this year",
		"year to date", "in the last 30 days", "yesterday", "compared with the previous period", "compared with a year earlier")
	if v.Calendar.FiscalStart > 1 {
		add(&modifiers, "period", "by fiscal quarter", "by fiscal year", "last fiscal quarter", "last fiscal year", "fiscal year to date")
	}
	for _, m := range metrics {
		add(&subjects, "metric", append(m.Synonyms.List(), "why did "+spoken(m.Name)+" change last month")...)
	}
	if hasMetric {
		return append(modifiers, subjects...)
	}
	return append(subjects, modifiers...)
}
