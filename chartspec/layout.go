package chartspec

import (
	"fmt"
	"slices"
)

// layout assigns a table's columns to a chart's parts. Any part may be nil, except that a chart needs a measure.
type layout struct {
	*source
	fields []*field // its own copies, as a hint can change a column's role and format
	hint   Hint
	mark   *mark

	x        *field
	series   *field   // told apart by colour; the rows of a heat map
	facet    *field   // told apart by panel
	measures []*field // several share the axis, as series
	keys     int      // distinct combinations of x, series and facet

	low, high, fit, target, y2 *field
	stack, sort                string
	likeliest                  *field // the measure that guessed overlays belong to

	resolved   Hint     // that would give this layout
	notes      []string // for the reader
	objections []string // for the hint's author; they quote nothing from the table
}

// newLayout arranges the columns as the wished mark would. With none, any of the rules' marks can draw the result.
func (s *source) newLayout(hint Hint, wished *mark) *layout {
	l := &layout{source: s, hint: hint}
	for _, f := range s.columns {
		l.fields = append(l.fields, &f)
	}
	l.followKeys(wished)
	if wished != nil && wished.arrange != nil {
		wished.arrange(l)
	} else {
		l.arrange()
	}
	l.keys = l.countKeys(l.x, l.series)
	return l
}

// drawnAs is a copy that is ready for the mark to refuse or draw.
func (l layout) drawnAs(m *mark) *layout {
	l.mark, l.notes, l.objections = m, slices.Clone(l.notes), slices.Clone(l.objections)
	if len(l.measures) == 0 {
		return &l
	}
	l.dropUndrawnKeys()
	l.resolved = l.resolve()
	if !m.summarises {
		l.supplyX()
	}
	return &l
}

func (l *layout) refusal() string {
	switch {
	case len(l.measures) == 0:
		return "A chart needs a column of numbers as y."
	case l.mark.refuses == nil:
		return ""
	default:
		return l.mark.refuses(l)
	}
}

func (l *layout) countKeys(x, series *field) int { return l.source.countKeys(x, series, l.facet) }

// repeats reports whether two rows fall on the same x of the same series. A stack adds such rows up.
func (l *layout) repeats() bool { return l.keys < l.rows() && l.stack == "" }

// grouped reports whether an x has values of several series.
func (l *layout) grouped() bool { return len(l.measures) > 1 || l.keys > l.countKeys(l.x, nil) }

func (l *layout) mostlyUnique(keys int) bool { return 5*keys >= 4*l.rows() }

// overlays are the columns that are drawn with the measures.
func (l *layout) overlays() []*field { return present(l.low, l.high, l.fit, l.target, l.y2) }

func present(fields ...*field) []*field {
	return slices.DeleteFunc(slices.Clone(fields), func(f *field) bool { return f == nil })
}

// free lists the unassigned columns that have one of the roles, best role first.
func (l *layout) free(roles ...role) (fields []*field) {
	assigned := slices.Concat([]*field{l.x, l.series, l.facet}, l.measures, l.overlays())
	for _, r := range roles {
		for _, f := range l.fields {
			if f.role == r && !slices.Contains(assigned, f) {
				fields = append(fields, f)
			}
		}
	}
	return fields
}

func (l *layout) note(format string, args ...any) {
	l.notes = append(l.notes, fmt.Sprintf(format, args...))
}

// object records a part of the hint that is not followed. Its arguments may come from the hint, never from the table.
func (l *layout) object(format string, args ...any) {
	l.note(format, args...)
	l.objections = append(l.objections, fmt.Sprintf(format, args...))
}
