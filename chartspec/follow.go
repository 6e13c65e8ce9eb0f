package chartspec

import (
	"slices"
	"strings"

	"quern/internal/locale"
)

// find forgives case and a name written with spaces.
func (l *layout) find(name string) *field {
	if name == "" {
		return nil
	}
	i := l.table.Index(name)
	if i < 0 {
		title := readableTitle(name)
		i = slices.IndexFunc(l.fields, func(f *field) bool { return strings.EqualFold(f.title, title) })
	}
	switch {
	case i < 0:
		l.object("The table has no column “%s”.", clip(name, maxLabel))
	case l.fields[i].role == unusable:
		l.object("“%s” has nothing to draw.", clip(name, maxLabel))
	default:
		return l.fields[i]
	}
	return nil
}

// columnKey is a key of a hint that names one column beside the axes.
type columnKey struct {
	name   string
	wish   *string
	column **field
}

func (l *layout) columnKeys(hint *Hint) []columnKey {
	return []columnKey{
		{"low", &hint.Low, &l.low}, {"high", &hint.High, &l.high}, {"fit", &hint.Fit, &l.fit},
		{"target", &hint.Target, &l.target}, {"y2", &hint.Y2, &l.y2}, {"facet", &hint.Facet, &l.facet},
	}
}

// followKeys sets aside the columns that the hint names beside the axes, so that no rule picks them.
func (l *layout) followKeys(wished *mark) {
	for _, key := range l.columnKeys(&l.hint) {
		f := l.find(*key.wish)
		switch {
		case f == nil:
		case *key.wish == l.hint.X || *key.wish == l.hint.Y:
			l.object("%s needs a column other than x and y.", key.name)
		case key.name == "facet":
			l.facet = f
		case !f.hasNumbers():
			l.object("“%s” is not a number, so it cannot be %s.", clip(*key.wish, maxLabel), key.name)
		default:
			f.role, *key.column = measure, f
		}
	}
	if (l.low == nil) != (l.high == nil) {
		l.object("A band or error bars need both low and high.")
		l.low, l.high = nil, nil
	}
	if slices.Contains([]string{"", stackSum, stackShare}, l.hint.Stack) {
		l.stack = l.hint.Stack
	} else {
		l.object("stack is “sum” or “share”.")
	}
	if slices.Contains([]string{"", "x", "-x", "y", "-y"}, l.hint.Sort) {
		l.sort = l.hint.Sort
	} else {
		l.object("sort is “x”, “-x”, “y” or “-y”.")
	}
	l.guessOverlays(wished)
}

// followAxes takes x, y and color from the hint, and puts right what was swapped.
func (l *layout) followAxes() {
	l.x, l.series = l.find(l.hint.X), l.find(l.hint.Color)
	for _, name := range l.namesInY() {
		y := l.find(name)
		colorIsAmount := l.series != nil && l.series.role == measure
		xIsAmount := l.x != nil && l.x.role == measure
		switch {
		case y == nil || slices.Contains(l.measures, y) || slices.Contains(l.overlays(), y):
		case y.role != measure && xIsAmount && (!colorIsAmount || !l.x.evenlySpaced()): // as for horizontal bars
			l.x, l.measures = y, append(l.measures, l.x)
		case colorIsAmount && (!y.hasNumbers() || y.role == counter): // as for a heat map
			l.series, l.measures = y, append(l.measures, l.series)
		case y.hasNumbers():
			y.role, l.measures = measure, append(l.measures, y)
		default:
			l.object("“%s” is not a number, so it is not on the value axis.", clip(name, maxLabel))
		}
	}
	if slices.Contains(l.measures, l.x) || l.x != nil && l.x.role == measure && len(l.measures) == 0 && len(l.free(measure)) == 0 {
		l.x = nil
	}
	l.checkColor()
}

func (l *layout) namesInY() []string {
	if l.table.Index(l.hint.Y) >= 0 {
		return []string{l.hint.Y}
	}
	list := strings.SplitN(l.hint.Y, ",", maxCategories)
	for i, name := range list {
		list[i] = strings.TrimSpace(name)
	}
	return list
}

func (l *layout) checkColor() {
	switch {
	case l.series == nil:
		return
	case l.series == l.x || l.series == l.facet || slices.Contains(l.measures, l.series):
	case len(l.measures) > 1 && l.facet == nil: // the measures take the colours
		l.facet = l.series
	case len(l.measures) > 1:
		l.object("With several columns as y, each has a colour, so color is not used.")
	case l.series.role == measure && (!l.namesGroups(l.series) || len(l.measures)+len(l.free(measure)) == 0):
		l.object("“%s” is an amount, so it does not set the colour.", clip(l.hint.Color, maxLabel))
	default:
		return
	}
	l.series = nil
}

func (l *layout) namesGroups(amount *field) bool {
	return amount.distinct() <= maxSeries || amount.isScale() && amount.distinct() < l.rows()
}

// followFormat comes last, as it applies to whichever columns were chosen.
func (l *layout) followFormat() {
	first, second, _ := strings.Cut(l.hint.Format, ";")
	l.applyFormat(first, slices.Concat(l.measures, present(l.low, l.high, l.fit, l.target)))
	l.applyFormat(second, present(l.y2))
}

func (l *layout) applyFormat(text string, fields []*field) {
	text = strings.TrimSpace(text)
	if text == "" && len(fields) > 0 && l.rows() > 1 && fields[0].isFraction() && largestOf(fields) <= 1 {
		text = ".1~%"
	}
	if text == "" {
		return
	}
	format, err := locale.ParseFormat(text)
	if err != nil {
		l.object("“%s” is not a d3 number format such as $,.0f or .1%%.", clip(text, maxLabel))
		return
	}
	for _, f := range fields {
		f.format = &format
	}
}

// dropUndrawnKeys objects to what the mark cannot draw, and to keys that contradict each other.
func (l *layout) dropUndrawnKeys() {
	dropped := func(key string) { l.object("The mark “%s” cannot show %s.", l.mark.name, key) }
	for _, key := range l.columnKeys(&l.hint) {
		if *key.column != nil && !l.mark.takes(key.name) {
			if *key.wish != "" {
				dropped(key.name)
			}
			*key.column = nil
		}
	}
	if l.sort != "" && !l.mark.takes("sort") {
		dropped("sort")
		l.sort = ""
	}
	l.keys = l.countKeys(l.x, l.series)
	if l.stack != "" && !l.mark.takes("stack") {
		dropped("stack")
		l.stack = ""
	}
	l.checkStack()
	l.followFormat()
}

// resolve is the hint that names everything in the layout.
func (l *layout) resolve() Hint {
	name := func(f *field) string {
		if f == nil {
			return ""
		}
		return f.Name
	}
	var measures []string
	for _, f := range l.measures {
		measures = append(measures, f.Name)
	}
	hint := Hint{
		Mark: l.mark.name, X: name(l.x), Y: strings.Join(measures, ", "), Color: name(l.series),
		Title: clip(l.hint.Title, maxTitle), Stack: l.stack, Sort: l.sort, Format: clip(l.hint.Format, maxLabel),
	}
	for _, key := range l.columnKeys(&hint) {
		*key.wish = name(*key.column)
	}
	return hint
}
