package grammar

import (
	"fmt"
	"slices"
	"strings"

	"quern/internal/domain"
)

// Help says what can be asked of a source without a model. It is empty if nothing can. Of the examples, it gives those
// that canAnswer accepts.
func (v Vocabulary) Help(canAnswer func(Reading) bool) string {
	var paragraphs, names, groups []string
	for _, m := range offered(v.Knowledge) {
		names = append(names, spoken(m.Name))
	}
	for _, d := range v.Knowledge.Dimensions {
		groups = append(groups, spoken(d.Name))
	}
	if len(names) > 0 {
		text := "Without a model you can ask for " + some(names) + ": in total or by " + some(append(groups, "period")) + ", and for any period."
		if examples := v.examples(names[0], groups, canAnswer); len(examples) > 0 {
			text += " For example: " + list(examples, "or") + "."
		}
		paragraphs = append(paragraphs, text)
	}
	if i := slices.IndexFunc(v.Knowledge.Verified, func(pair domain.VerifiedPair) bool { return !isDated(pair) }); i >= 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("A verified question needs no model, such as “%s”", v.Knowledge.Verified[i].Question))
	}
	return strings.Join(paragraphs, "\n\n")
}

// examples has one question of each form that can be answered.
func (v Vocabulary) examples(metric string, groups []string, canAnswer func(Reading) bool) (found []string) {
	var rankings []string
	for _, group := range groups {
		rankings = append(rankings, "Top 5 "+plural(group)+" by "+metric)
	}
	p := v.parser()
	isAnswered := func(question string) bool {
		reading, err := p.read(question)
		return err == nil && canAnswer(reading)
	}
	for _, form := range [][]string{{capital(metric) + " by month", capital(metric)}, rankings, {"Why did " + metric + " change last month?"}} {
		if i := slices.IndexFunc(form, isAnswered); i >= 0 {
			found = append(found, "“"+form[i]+"”")
		}
	}
	return found
}

func some(items []string) string {
	const most = 12
	if len(items) > most {
		items = append(items[:most:most], "more")
	}
	return list(items, "or")
}
