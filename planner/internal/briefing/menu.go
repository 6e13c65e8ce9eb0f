package briefing

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"quern/internal/direct"
	"quern/internal/domain"
	"quern/planner/internal/executor"
	"quern/planner/internal/prompt"
	"quern/planner/internal/words"
)

// filler is the words that cannot narrow or change a figure. Any other word must have its place in the metrics query.
const filler = `a an the of in on at by for from to with among during across each every is are was were be been do does did has have had
	what which how much me my our us we you i d s it its their that there so far just please thanks can could would like want know tell
	show list give get got see find look big large high total overall altogether amount figure name earn make made bring brought come
	came generate take took achieve manage sell sold shift people break down split up broken`

var (
	periodPhrase = regexp.MustCompile(`(?i)\b(((jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w* |q[1-4] )?(19|20)\d\d|` +
		`(last|this) (\d+ )?(day|week|month|quarter|year)s?|yesterday|today)\b`)
	// ofChange finds filler that means more where it stands: "from 2024", "up to March", "were sales down".
	ofChange   = regexp.MustCompile(`(?i)\b(from|to|by) (the )?` + periodPhrase.String() + `|\b(is|are|was|were|by how much)\b.*\b(up|down)\b`)
	fromTop    = regexp.MustCompile(`(?i)\b(top|most|highest|largest|biggest|greatest|leading)( first)?\b`)
	fromBottom = regexp.MustCompile(`(?i)\b(bottom|least|lowest|fewest|smallest)( first)?\b`)
	// bestFirst only repeats a ranking that other words give, as the best refund rate is not the highest.
	bestFirst = regexp.MustCompile(`\bbest first\b`)
)

// Menu offers a model that writes code alone the metrics, groups, values and periods that a question names. Such a model
// picks among them far more surely than it writes a metric's SQL.
type Menu struct {
	metrics, groups, values, periods []string

	question  string // with its numbers in digits
	knowledge domain.Knowledge
}

// Menu is nil if the agreed metrics cannot answer the question. A follow-up has none, as it may lean on what came before.
func (b *Briefing) Menu(x *executor.Executor) *Menu {
	config := x.Config()
	m := &Menu{question: withDigits(config.Question), knowledge: x.Source(b.Prompt.Sources[0].Name).Knowledge}
	for _, metric := range namedMetrics(m.knowledge, m.question) {
		m.metrics = append(m.metrics, metric.Name)
	}
	if len(m.metrics) == 0 || len(config.Params)+len(config.History) > 0 || ofChange.MatchString(config.Question) {
		return nil
	}
	for _, match := range b.matches {
		if words.HasPhrase(config.Question, match.Value) && !slices.Contains(m.values, match.Value) {
			m.values = append(m.values, match.Value)
		}
	}
	var dimensions []string
	for _, d := range m.knowledge.Dimensions {
		dimensions = append(dimensions, d.Name)
		if isNamed(d.Name, d.Synonyms, m.question) {
			m.groups = append(m.groups, d.Name)
		}
	}
	m.periods = periodPhrase.FindAllString(config.Question, -1)
	for _, grain := range []string{"day", "week", "month", "quarter", "year"} {
		if words.HasPhrase(periodPhrase.ReplaceAllString(m.question, ""), grain) {
			m.groups = append(m.groups, grain)
		}
	}
	offered := strings.Join(slices.Concat(m.groups, m.values, m.periods), " ") + " " + m.rankedCount()
	if !m.accountsFor(offered, m.metrics, dimensions) {
		return nil
	}
	return m
}

// Choices are what the model is to pick. Whatever the question does not name is not asked.
func (m *Menu) Choices() prompt.Choices {
	choices := prompt.Choices{{Key: "metric", Options: m.metrics}}
	for _, optional := range (prompt.Choices{{Key: "group_by", Options: m.groups}, {Key: "only_for", Options: m.values}, {Key: "period", Options: m.periods}}) {
		if len(optional.Options) > 0 {
			choices = append(choices, prompt.Choice{Key: optional.Key, Options: append(slices.Clip(optional.Options), "none")})
		}
	}
	return choices
}

// Question puts what was picked in the words that need no model. It is empty if the metric is not on the menu.
func (m *Menu) Question(picked map[string]string) string {
	metric, group, value, period := picked["metric"], picked["group_by"], picked["only_for"], picked["period"]
	if !slices.Contains(m.metrics, metric) {
		return ""
	}
	question := metric
	if slices.Contains(m.groups, group) {
		question = m.grouped(metric, group)
	}
	if slices.Contains(m.values, value) {
		question += " for " + value
	}
	if slices.Contains(m.periods, period) {
		question += " in " + period
	}
	return question
}

func (m *Menu) grouped(metric, group string) string {
	end := "top"
	switch top, bottom := fromTop.MatchString(m.question), fromBottom.MatchString(m.question); {
	case top == bottom:
		return metric + " by " + group
	case bottom:
		end = "bottom"
	}
	return strings.Join(strings.Fields(fmt.Sprintf("%s %s %s by %s", end, m.rankedCount(), direct.Plural(group), metric)), " ")
}

// rankedCount is the 5 of "which 5 countries", where a ranking's groups follow a number. It may be empty.
func (m *Menu) rankedCount() string {
	for _, word := range words.List(periodPhrase.ReplaceAllString(m.question, "")) {
		count, err := strconv.Atoi(word)
		counts := func(group string) bool { return words.HasPhrase(m.question, word+" "+group) }
		if err == nil && count > 1 && slices.ContainsFunc(m.groups, counts) {
			return word
		}
	}
	return ""
}

// Keeps reports whether every word of the question is in what Question made of it, which query is the reading of.
func (m *Menu) Keeps(put string, query domain.Query) bool {
	if isRanked := fromTop.MatchString(m.question) || fromBottom.MatchString(m.question); isRanked && !fromTop.MatchString(put) && !fromBottom.MatchString(put) {
		return false
	}
	dimensions := slices.Clone(query.By)
	for _, condition := range query.Where {
		dimensions = append(dimensions, condition.Field)
	}
	return m.accountsFor(put, query.Metrics, dimensions)
}

// accountsFor reports whether each word of the question is filler, is in text, or is another word for one of these metrics
// and dimensions, as "customers" is for the country of customers.
func (m *Menu) accountsFor(text string, metrics, dimensions []string) bool {
	for _, metric := range m.knowledge.Metrics {
		if !slices.Contains(metrics, metric.Name) {
			continue
		}
		text += " " + metric.Name + " " + string(metric.Synonyms)
		if slices.ContainsFunc(append(metric.Synonyms.List(), metric.Name), func(name string) bool { return words.HasPhrase(m.question, "many "+name) }) {
			text += " many"
		}
		if strings.Contains(metric.Formula, "/") {
			text += " as ratio fraction"
		}
	}
	for _, d := range m.knowledge.Dimensions {
		// The rows of a table may be a metric too, which is then not accounted for.
		if slices.Contains(dimensions, d.Name) {
			text += " " + d.Name + " " + string(d.Synonyms)
			if !slices.Contains(m.metrics, d.Table) {
				text += " " + d.Table
			}
		}
	}
	unranked := fromTop.ReplaceAllString(fromBottom.ReplaceAllString(m.question, ""), "")
	if fromTop.MatchString(m.question) {
		unranked = bestFirst.ReplaceAllString(unranked, "")
	}
	return len(words.Without(unranked, filler+" "+text)) == 0
}

func withDigits(text string) string {
	all := words.List(text)
	for i, word := range all {
		if n, ok := domain.SpelledNumber(word); ok {
			all[i] = strconv.Itoa(n)
		}
	}
	return strings.Join(all, " ")
}
