package prompt

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
)

// The tasks of a model that writes code alone.

var (
	divides  = regexp.MustCompile(`(?i)\b(ratio|rate|share|fraction|proportion|percent|percentage)s?\b`)
	quantile = regexp.MustCompile(`(?i)\b(median|percentile|quantile|quartile)s?\b`)
)

// QueryTask holds the cautions that this question calls for, and is mostly empty. A small model uses whatever the
// dialect's notes name, such as ROUND and ILIKE, in every query.
func (b *Briefing) QueryTask() string {
	var cautions []string
	if divides.MatchString(b.Question) {
		cautions = append(cautions, "Divide as in a * 1.0 / b, and do not round.")
	}
	for note := range strings.SplitAfterSeq(strings.ReplaceAll(b.Sources[0].Dialect, "\n", " "), ". ") {
		if quantile.MatchString(b.Question) && quantile.MatchString(note) {
			cautions = append(cautions, strings.TrimSpace(note))
		}
	}
	return strings.Join(cautions, " ")
}

// RowsTask comes first where a question needs Python.
func RowsTask(wanted string) string {
	return "Python will compute the statistic later, so do not compute it. Only SELECT " + wanted + ", with one row for each observation."
}

// PythonTask follows RowsTask. view is what the query gave.
func PythonTask(frame, view string) string {
	return fmt.Sprintf("%s\nThese rows are loaded in the pandas DataFrame `%s`. pd, np, stats, sm and smf are imported. "+
		"Reply with a ```python block of a few lines that answers the question from `%[2]s`, with scipy or statsmodels. "+
		"Its last line is `result = {...}`, a dict of named numbers.", view, frame)
}

// Choice is a closed list to pick from.
type Choice struct {
	Key     string
	Options []string
}

// Choices are picked in one reply.
type Choices []Choice

// Task lists the options too, for a server that does not enforce Schema.
func (c Choices) Task(opening string) string {
	var keys []string
	for _, choice := range c {
		keys = append(keys, fmt.Sprintf("%q: one of %s", choice.Key, JSON(choice.Options)))
	}
	return opening + " as one line of JSON, with " + strings.Join(keys, ", ") + "."
}

// Schema admits nothing but the options.
func (c Choices) Schema() json.RawMessage {
	var pairs []string
	for _, choice := range c {
		pairs = append(pairs, choice.Key, oneOf(choice.Options...))
	}
	return json.RawMessage(object(len(c), pairs...))
}
