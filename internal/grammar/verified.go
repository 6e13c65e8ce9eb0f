package grammar

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
)

// Verified finds the pair whose question this is, but for case, spacing and punctuation. Two that differ count as none,
// and so does one that has gone out of date.
func Verified(pairs []domain.VerifiedPair, question string) (pair domain.VerifiedPair, found bool) {
	asked := essence(question)
	for _, other := range pairs {
		if asked == "" || essence(other.Question) != asked {
			continue
		}
		if found && (other.SQL != pair.SQL || !reflect.DeepEqual(other.Plan, pair.Plan)) {
			return domain.VerifiedPair{}, false
		}
		pair, found = other, true
	}
	return pair, found && !isDated(pair)
}

var (
	movingPeriod = regexp.MustCompile(`(?i)\b(last|this|next|past|previous|prior|current|currently|latest|recent|recently|ago|now|today|yesterday|tomorrow|so far|to date|[ymq]td)\b`)
	yearInCode   = regexp.MustCompile(`\b(19|20)\d\d\b`)
)

// isDated reports whether a pair asks about a period that moves, such as last month, with code that names a year which
// the question does not.
func isDated(pair domain.VerifiedPair) bool {
	code := pair.SQL
	if pair.Plan != nil {
		for _, step := range pair.Plan.Steps {
			code += "\n" + domain.Text(step)
		}
	}
	isUnasked := func(year string) bool { return !strings.Contains(pair.Question, year) }
	return movingPeriod.MatchString(pair.Question) && slices.ContainsFunc(yearInCode.FindAllString(code, -1), isUnasked)
}

const maxWordedColumns = 6

// TableWords is an answer for a step whose author gave it none. It claims nothing about what the rows mean.
func TableWords(step string, columns []string) string {
	var cells []string
	for i, name := range columns[:min(len(columns), maxWordedColumns)] {
		if strings.ContainsAny(name, "{}?") {
			name = fmt.Sprintf("column %d", i+1)
		}
		cells = append(cells, fmt.Sprintf("%s {{%s.column_%d}}", spoken(name), step, i+1))
	}
	row := strings.Join(cells, ", ")
	only := "The result is: " + row + "."
	if len(columns) == 1 {
		only = "It is {{" + step + ".column_1}}."
	}
	return choose(
		"len "+step+" == 0", "The query found no rows.",
		"len "+step+" == 1", only,
		"The table has {{len "+step+"}} rows. The first is: "+row+".",
	)
}
