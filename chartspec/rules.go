package chartspec

import (
	"slices"
	"strings"
)

type mark string

const (
	line      mark = "line"
	area      mark = "area"
	bar       mark = "bar"
	point     mark = "point"
	heatmap   mark = "heatmap"
	pie       mark = "pie"
	histogram mark = "histogram"
	number    mark = "number"
)

const (
	maxSeries     = 10
	maxCategories = 30
	maxSteps      = 120 // labels on an ordered axis, which cannot drop its smallest
	maxPoints     = 5000
	maxSlices     = 8
	maxGrouped    = 60 // bars, beyond which a heat map reads better
)

// rules are tried in order, and the first that holds lists the marks. Of those that then fit, the first is the default.
var rules = []struct {
	holds func(*layout) bool
	marks []mark
}{
	{func(l *layout) bool { return l.rows() == 1 }, []mark{number, bar}},
	{func(l *layout) bool { return l.x == nil }, []mark{histogram}},
	{(*layout).isRaw, []mark{point, histogram}},
	{func(l *layout) bool { return l.x.role == measure }, []mark{point, line, area, bar, histogram}},
	{func(l *layout) bool { return l.x.role <= sequence }, []mark{line, area, bar, point, heatmap}},
	{(*layout).isCrowded, []mark{heatmap, bar, point}},
	{func(*layout) bool { return true }, []mark{bar, heatmap, pie, point}},
}

var synonyms = map[string]mark{
	"column": bar, "barh": bar, "scatter": point, "scatterplot": point, "circle": point, "dot": point, "tick": point,
	"rect": heatmap, "heat": heatmap, "arc": pie, "donut": pie, "hist": histogram, "text": number, "kpi": number,
}

// markNamed understands what models write, such as "Grouped bar chart".
func markNamed(name string) mark {
	for _, word := range words(strings.ToLower(strings.ReplaceAll(name, "-", " "))) {
		m := mark(strings.TrimSuffix(word, "s"))
		if synonym, ok := synonyms[string(m)]; ok {
			return synonym
		}
		if slices.Contains([]mark{line, area, bar, point, heatmap, pie, histogram, number}, m) {
			return m
		}
	}
	return ""
}

// isRaw holds when rows share their x, so that a line would zigzag and bars would stack. Adding them up could be
// wrong, as they may be averages. A few namesakes among categories are numbered instead.
func (l *layout) isRaw() bool {
	namesakes := l.x.role >= category && l.series == nil && l.mostlyUnique(l.keys)
	return l.repeats() && !namesakes
}

func (l *layout) isCrowded() bool {
	return l.grouped() && l.series != nil && (l.series.distinct() > maxSeries || l.x.distinct()*l.series.distinct() > maxGrouped)
}

// grouped reports whether an x has values of several series.
func (l *layout) grouped() bool { return len(l.measures) > 1 || l.keys > l.x.distinct() }

func (l *layout) chooseMark(wish string) (mark, []mark) {
	var marks []mark
	for _, rule := range rules {
		if rule.holds(l) {
			marks = slices.DeleteFunc(slices.Clone(rule.marks), func(m mark) bool { return !l.fits(m) })
			break
		}
	}
	switch wanted := markNamed(wish); {
	case slices.Contains(marks, wanted):
		return wanted, marks
	case l.tolerates(wanted):
		return wanted, append(marks, wanted)
	case wanted == bar && marks[0] == histogram, strings.TrimSpace(wish) == "":
	case marks[0] == point && l.isRaw() && l.x.role != measure:
		l.note("Several rows have the same %s, so each row is a point.", lowerFirst(l.x.title))
	default:
		l.note("A “%s” chart does not suit this table.", clip(wish, maxLabel))
	}
	return marks[0], marks
}

func (l *layout) fits(m mark) bool {
	switch {
	case m == bar && l.rows() == 1:
		return l.x != nil || len(l.measures) > 1
	case m == heatmap && (l.series == nil || !l.grouped()):
		return false
	case m == bar || m == heatmap:
		return !l.x.continuous() || l.x.distinct() <= maxSteps
	case m == pie:
		return l.series == nil && len(l.measures) == 1 && l.rows() <= maxSlices && l.isPartsOfWhole()
	default:
		return true
	}
}

// tolerates covers marks that are right only if the hint knows more than the table shows, such as that labels have an order.
func (l *layout) tolerates(m mark) bool {
	if l.rows() == 1 || l.x == nil {
		return false
	}
	switch m {
	case line, area:
		return !l.repeats() && l.x.distinct() <= maxSteps
	case pie:
		return !l.repeats() && l.fits(pie)
	case bar:
		return l.x.role >= sequence && l.series == nil && l.rows() <= maxCategories
	default:
		return m == histogram
	}
}

func (l *layout) isPartsOfWhole() bool {
	for row := range l.rows() {
		if y, ok := l.measures[0].number(row); ok && y < 0 {
			return false
		}
	}
	return l.measures[0].largest > 0
}
