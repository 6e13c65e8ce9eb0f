package grammar

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"quern/internal/domain"
	"quern/internal/period"
)

func (r Reading) nothing() string { return "There is no data on " + r.subject() + r.scope() + "." }

func (r Reading) findings() string {
	switch groups := r.groups(); {
	case len(groups) == 0:
		return r.totals()
	case r.Rank.Count == 1:
		return r.leader()
	case r.Rank != Rank{}:
		return r.ranking()
	case r.cutEnds:
		return r.series() + " A " + spoken(string(r.Grain)) + " at either end may be incomplete."
	case r.Grain != "":
		return r.series()
	}
	return r.breakdown()
}

func (r Reading) totals() string {
	var sentences []string
	for i, m := range r.Metrics {
		verb := "was"
		if strings.HasSuffix(m.Name, "s") || isCount(m) {
			verb = "came to"
		}
		scope := r.fullScope()
		if i > 0 {
			scope = ""
		}
		name := spoken(m.Name)
		found := fmt.Sprintf("%s%s %s %s%s.", capital(name), scope, verb, cell(m.Name, 0), r.change(m, 0))
		sentences = append(sentences, choose(isNull(m.Name, 0), "There is no data on "+name+scope+".", found))
	}
	return strings.Join(sentences, " ")
}

// change sets a row's figure beside that of the period compared with.
func (r Reading) change(m domain.Metric, row int) string {
	if r.Before.Compare == "" {
		return ""
	}
	now, before := ref(m.Name, row), ref(m.Name+"_before", row)
	then := cell(m.Name+"_before", row) + " " + r.Before.words
	return choose(
		before+" == null", ", with no figure "+r.Before.words,
		now+" == null", ", against "+then,
		now+" > "+before, ", up from "+then,
		now+" < "+before, ", down from "+then,
		", the same as "+r.Before.words,
	)
}

func (r Reading) leader() string {
	m, first := r.Metrics[0].Name, r.label(0)
	most := r.extreme() + r.fullScope()
	alone := fmt.Sprintf("The %s with the %s was %s: %s.", spoken(r.groups()[0]), most, first, cell(m, 0))
	return choose(
		isNull(m, 0), r.nothing(),
		hasOneRow, alone,
		isNull(m, 1), alone,
		ref(m, 0)+" == "+ref(m, 1), fmt.Sprintf("There is a tie for the %s, at %s. It includes %s and %s.", most, cell(m, 0), first, r.label(1)),
		fmt.Sprintf("%s Next came %s, with %s.", alone, r.label(1), cell(m, 1)),
	)
}

// extreme is "highest revenue" or "fewest orders".
func (r Reading) extreme() string {
	top, bottom := "highest ", "lowest "
	if isCount(r.Metrics[0]) {
		top, bottom = "most ", "fewest "
	}
	if r.Rank.Lowest {
		top = bottom
	}
	return top + spoken(r.Metrics[0].Name)
}

func (r Reading) ranking() string {
	m, group := r.Metrics[0].Name, r.groups()[0]
	entry := func(row int) string { return fmt.Sprintf("%s (%s)", r.label(row), cell(m, row)) }
	opening := fmt.Sprintf("The %s with the %s%s were ", plural(spoken(group)), r.extreme(), r.fullScope())
	three := opening + entry(0) + ", " + entry(1)
	return choose(
		isNull(m, 0), r.nothing(),
		hasOneRow, fmt.Sprintf("Only one %s has %s%s: %s.", spoken(group), r.subject(), r.fullScope(), entry(0)),
		rowCount+" == 2", opening+entry(0)+" and "+entry(1)+".",
		rowCount+" == 3", three+" and "+entry(2)+".",
		three+" and "+entry(2)+". The table lists {{"+rowCount+"}} in order.",
	)
}

func (r Reading) breakdown() string {
	m, first := r.Metrics[0], r.label(0)
	by, most := "By "+list(spokenAll(r.By), "and"), r.extreme()+r.fullScope()
	top := cell(m.Name, 0) + r.change(m, 0)
	alone := fmt.Sprintf("%s: %s had %s.", r.title(), first, top)
	all := " The table has {{" + rowCount + "}} rows."
	return choose(
		hasOneRow, alone,
		isNull(m.Name, 0), fmt.Sprintf("There is no data on %s%s.%s", spoken(m.Name), r.scope(), all),
		ref(m.Name, 0)+" == "+ref(m.Name, 1), fmt.Sprintf("%s, the %s is a tie at %s, which includes %s and %s.%s", by, most, cell(m.Name, 0), first, r.label(1), all),
		fmt.Sprintf("%s, %s had the %s: %s. Next came %s, with %s.%s", by, first, most, top, r.label(1), cell(m.Name, 1), all),
	)
}

// series gives the two ends, and claims no trend.
func (r Reading) series() string {
	m, grain := r.Metrics[0], string(r.Grain)
	preposition := "in "
	if r.Grain == period.Day {
		preposition = "on "
	}
	when := func(row int) string { return preposition + r.date(row) }
	found := fmt.Sprintf("%s: %s went from %s %s to %s %s%s. The table has {{%s}} %s.", r.title(), spoken(m.Name),
		cell(m.Name, 0), when(0), cell(m.Name, -1), when(-1), r.change(m, -1), rowCount, plural(spoken(grain)))
	only := fmt.Sprintf("%s: %s %s%s.", r.title(), cell(m.Name, 0), when(0), r.change(m, 0))
	if len(r.Metrics) == 1 {
		found = strings.Replace(found, ": "+spoken(m.Name)+" went", " went", 1)
	}
	if len(r.By) > 0 {
		found = fmt.Sprintf("%s: the table has {{%s}} rows, from %s to %s.", r.title(), rowCount, r.date(0), r.date(-1))
		only = fmt.Sprintf("%s: %s had %s %s.", r.title(), cell(r.By[0], 0), cell(m.Name, 0), when(0))
	}
	return choose(
		isNull(grain, -1), r.title()+" is in the table. Its last row is for what has no date.",
		hasOneRow, only,
		found,
	)
}

// label names a row's group.
func (r Reading) label(row int) string {
	if r.Grain != "" {
		return r.date(row)
	}
	var parts []string
	for _, dimension := range r.By {
		parts = append(parts, choose(isNull(dimension, row), "(no "+spoken(dimension)+")", cell(dimension, row)))
	}
	return strings.Join(parts, " / ")
}

func (r Reading) date(row int) string {
	lead, format := "", "%-d %B %Y"
	switch r.Grain {
	case period.Week:
		lead = "the week of "
	case period.Month:
		format = "%B %Y"
	case period.Quarter:
		format = "Q%q %Y"
	case period.Year:
		format = "%Y"
	case period.FiscalQuarter, period.FiscalYear:
		lead, format = "the "+spoken(string(r.Grain))+" from ", "%B %Y"
	}
	return lead + "{{" + ref(string(r.Grain), row) + "|" + format + "}}"
}

const (
	rowCount  = "len " + stepName
	isEmpty   = rowCount + " == 0"
	hasOneRow = rowCount + " == 1"
)

func ref(column string, row int) string    { return fmt.Sprintf("%s.%s[%d]", stepName, column, row) }
func cell(column string, row int) string   { return "{{" + ref(column, row) + "}}" }
func isNull(column string, row int) string { return ref(column, row) + " == null" }

// choose takes pairs of a condition and its words, and last the words for when none holds.
func choose(parts ...string) string {
	text, keyword := "", "if"
	for ; len(parts) > 1; parts = parts[2:] {
		text += "{{" + keyword + " " + parts[0] + "}}" + parts[1]
		keyword = "else if"
	}
	return text + "{{else}}" + parts[0] + "{{end}}"
}

func spokenAll(names []string) (words []string) {
	for _, name := range names {
		words = append(words, spoken(name))
	}
	return words
}

func list(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " " + conjunction + " " + items[len(items)-1]
}

func capital(text string) string {
	letters := []rune(cmp.Or(text, " "))
	letters[0] = unicode.ToUpper(letters[0])
	return string(letters)
}
