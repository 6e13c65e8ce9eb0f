package grammar

import (
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/period"
)

// Vocabulary is all that a question about one source can name.
type Vocabulary struct {
	Knowledge domain.Knowledge
	Calendar  period.Calendar
	Values    map[string]Values // by dimension
	// Verbatim lets a value count only as it is stored, and offers none, so that a question and its plan hold nothing but
	// what the analyst knew.
	Verbatim bool
}

// Values are the stored values of a dimension. They do not change, so they can be shared.
type Values struct {
	keys   []string // in the order given
	stored map[string][]string
}

const maxValueWords = 8

// NewValues indexes a dimension's values. It leaves out those that cannot be typed, that cannot stand in an answer's template,
// and that a query would take for a parameter.
func NewValues(stored []string) Values {
	values := Values{stored: map[string][]string{}}
	for _, value := range stored {
		words := wordsOf(value)
		if len(words) == 0 || len(words) > maxValueWords || strings.ContainsAny(value, "{}\n") || strings.HasPrefix(value, ":") {
			continue
		}
		key := strings.Join(words, " ")
		if values.stored[key] == nil {
			values.keys = append(values.keys, key)
		}
		values.stored[key] = append(values.stored[key], value)
	}
	return values
}

// Has reports whether a text reads as one of the values.
func (v Values) Has(text string) bool { return v.stored[keyOf(text)] != nil }

// offered are the metrics that a question can name.
func offered(knowledge domain.Knowledge) []domain.Metric {
	return slices.DeleteFunc(slices.Clone(knowledge.Metrics), func(m domain.Metric) bool { return m.Hidden || !domain.IsCompiled(m) })
}

// HasMetrics reports whether the grammar can read any question about a source.
func HasMetrics(knowledge domain.Knowledge) bool { return len(offered(knowledge)) > 0 }

// NamesMetric is a quick test that every question of the grammar passes.
func NamesMetric(knowledge domain.Knowledge, question string) bool {
	words := wordsOf(question)
	text := " " + strings.Join(words, " ") + " "
	return len(words) <= maxWords && slices.ContainsFunc(offered(knowledge), func(m domain.Metric) bool {
		return slices.ContainsFunc(metricNames(m), func(name string) bool { return strings.Contains(text, " "+name+" ") })
	})
}

func namesOf(name string, synonyms domain.Words) (keys []string) {
	for _, text := range append([]string{name}, synonyms.List()...) {
		if key := keyOf(text); key != "" {
			keys = append(keys, key)
		}
	}
	return keys
}

func plurals(nouns []string) (forms []string) {
	for _, noun := range nouns {
		forms = append(forms, plural(noun))
	}
	return forms
}

func metricNames(m domain.Metric) []string {
	names := namesOf(m.Name, m.Synonyms)
	return append(names, plurals(names)...)
}

func dimensionNames(d domain.Dimension) []string { return namesOf(d.Name, d.Synonyms) }

// rowNames are what the rows of a dimension's table are called: the "customers" of "customers in Japan".
func rowNames(d domain.Dimension) []string {
	name := keyOf(d.Table[strings.LastIndex(d.Table, ".")+1:])
	return []string{name, plural(name)}
}

var (
	additive    = regexp.MustCompile(`(?i)^\s*(sum|count)\s*\([^/]*\)\s*$`)
	summing     = regexp.MustCompile(`(?i)^\s*sum`)
	counting    = regexp.MustCompile(`(?i)^\s*(count\s*\([^()]*\)|sum\s*\(\s*[\w.]*(quantity|qty|units)\s*\))\s*$`)
	directional = regexp.MustCompile(`\b(to|from|origin|source|dest|destination|target|arrival|departure|pickup|dropoff|sender|recipient|previous|old|former)\b`)
)

func isTotal(m domain.Metric) bool { return additive.MatchString(m.SQL) && m.Window == "" }
func isCount(m domain.Metric) bool { return counting.MatchString(m.SQL) }

func countsRows(m domain.Metric) bool { return isCount(m) && !summing.MatchString(m.SQL) }

// hasDirection reports whether "from Paris" and "in Paris" may mean something else than this dimension's Paris.
func hasDirection(d domain.Dimension) bool {
	return d.Via != "" || directional.MatchString(keyOf(d.Name))
}
