package chartspec

import (
	"slices"
	"strings"
)

const (
	maxSeries     = 10
	maxFacets     = 12
	maxCategories = 30
	maxSteps      = 120 // labels on an ordered axis, which cannot drop its smallest
	maxPoints     = 5000
	maxSlices     = 8  // that a pie is offered for
	maxGrouped    = 60 // bars, beyond which a heat map reads better
	minBoxRows    = 10 // in the average group, for its quartiles to mean something
)

// rules are tried in order, and the first that holds lists the marks that suit the table, best first.
var rules = []struct {
	holds func(*layout) bool
	marks []*mark
}{
	{func(l *layout) bool { return l.rows() == 1 }, []*mark{number, bar}},
	{func(l *layout) bool { return l.x == nil }, []*mark{histogram, box}},
	{func(l *layout) bool { return l.x.role == measure && l.fit != nil }, []*mark{point, line}},
	{(*layout).hasLargeGroups, []*mark{box, point, histogram}},
	{(*layout).isRaw, []*mark{point, box, histogram}},
	{(*layout).isRanking, []*mark{bar, point}},
	{func(l *layout) bool { return l.x.isScale() && !l.isCrowded() }, []*mark{bar, line, point, heatmap}},
	{func(l *layout) bool { return l.x.role == measure && !l.x.evenlySpaced() }, []*mark{point, line, area, histogram}},
	{func(l *layout) bool { return l.x.role <= sequence }, []*mark{line, area, bar, point, heatmap}},
	{(*layout).isCrowded, []*mark{heatmap, bar, point}},
	{func(l *layout) bool { return l.rows() <= maxSlices }, []*mark{bar, heatmap, pie, point}},
	{func(*layout) bool { return true }, []*mark{bar, heatmap, point}},
}

// isRaw holds when rows share their x, so that a line would zigzag and bars would stack. Adding them up could be
// wrong, as they may be averages. A few namesakes among categories are numbered instead.
func (l *layout) isRaw() bool {
	namesakes := l.x.role >= category && l.series == nil && l.mostlyUnique(l.keys)
	return l.repeats() && !namesakes
}

func (l *layout) hasLargeGroups() bool {
	return l.repeats() && (l.x.role >= sequence || l.x.isScale()) && l.x.distinct() <= maxCategories && l.rows() >= minBoxRows*l.keys
}

func (l *layout) isCrowded() bool {
	return l.grouped() && l.series != nil && (l.series.distinct() > maxSeries || l.x.distinct()*l.series.distinct() > maxGrouped)
}

// isRanking holds for times or steps that are listed by their measure, as the five best days are.
func (l *layout) isRanking() bool {
	isGrid := l.series != nil && 2*l.rows() > l.x.distinct()*l.series.distinct()
	if l.x.role == measure || l.x.role > sequence || l.rows() < 3 || l.facet != nil || isGrid {
		return false
	}
	amount := l.measures[0]
	return amount.lowest < amount.highest && amount.inOrder() && (slices.ContainsFunc(l.fields, (*field).isRank) || !l.x.inOrder())
}

// choices are the marks that an editor can offer.
type choices struct{ suitable, drawable []*mark }

// choose follows the hint's mark if it can be drawn, and else the rules. The layout has no mark if there is no measure.
func (s *source) choose(hint Hint) (*layout, choices) {
	var c choices
	var chosen *layout
	var refusal string
	wished := markNamed(hint.Mark)
	if hint.Mark+hint.X+hint.Y+hint.Color+hint.Stack == "" && s.newLayout(hint, nil).findCohorts() {
		wished = heatmap
	}
	for _, m := range catalog {
		l := s.newLayout(hint, m).drawnAs(m)
		if reason := l.refusal(); reason == "" {
			c.drawable = append(c.drawable, m)
			if m == wished {
				chosen = l
			}
		} else if m == wished {
			refusal = reason
		}
	}
	plain := s.newLayout(hint, nil)
	suitable := plain.suitableMarks()
	if chosen == nil {
		chosen = plain.overrule(suitable, refusal)
	}
	c.suitable = slices.DeleteFunc(suitable, func(m *mark) bool { return !slices.Contains(c.drawable, m) })
	if slices.Contains(c.drawable, chosen.mark) && !slices.Contains(c.suitable, chosen.mark) {
		c.suitable = append(c.suitable, chosen.mark)
	}
	return chosen, c
}

func (l *layout) suitableMarks() []*mark {
	for _, rule := range rules {
		if len(l.measures) > 0 && rule.holds(l) {
			return slices.DeleteFunc(slices.Clone(rule.marks), func(m *mark) bool { return l.drawnAs(m).refusal() != "" })
		}
	}
	return nil
}

// overrule takes the first suitable mark that draws all the hint's keys, or else the first.
func (l *layout) overrule(suitable []*mark, refusal string) *layout {
	if len(suitable) == 0 {
		return l
	}
	if l.hint.Mark != "" && refusal != "" {
		l.object("%s", refusal)
	} else if l.hint.Mark != "" {
		l.object("There is no “%s” chart.", clip(l.hint.Mark, maxLabel))
		l.objections = append(l.objections, "The marks are "+strings.Join(namesOf(catalog), ", ")+".")
	}
	best := slices.IndexFunc(suitable, func(m *mark) bool { return len(l.drawnAs(m).objections) == len(l.objections) })
	chosen := l.drawnAs(suitable[max(best, 0)])
	if refusal != "" && chosen.mark == point && l.isRaw() && l.x.role != measure {
		chosen.note("Several rows have the same %s, so each row is a point.", lowerFirst(l.x.title))
	}
	return chosen
}
