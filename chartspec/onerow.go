package chartspec

import "slices"

const (
	maxNumbers   = 8
	numberHeight = 44
)

// drawNumbers lists a single row's measures, each beside its name.
func (l *layout) drawNumbers() drawing {
	fields := slices.Concat(l.measures, l.free(measure))
	slices.SortFunc(fields, func(a, b *field) int { return a.index - b.index })
	if len(fields) > maxNumbers {
		l.note("Showing the first %d of %d numbers.", maxNumbers, len(fields))
		fields = fields[:maxNumbers]
	}
	d := l.measureRows(fields)
	d.encoding["y"].(object)["axis"] = object{"domain": false, "ticks": false, "labelFontSize": 13, "labelPadding": 12, "labelLimit": 160}
	d.layers = []object{{
		"mark":     object{"type": "text", "align": "left", "x": 0, "fontSize": 26, "fontWeight": 600},
		"encoding": object{"text": object{"field": "text", "type": "nominal"}},
	}}
	return d
}

// drawMeasuresAsBars compares a single row's measures.
func (l *layout) drawMeasuresAsBars() drawing {
	d := l.measureRows(l.measures)
	d.title, d.mark = joinTitles(l.measures...), object{"type": "bar"}
	d.encoding["x"] = object{"field": "y", "type": "quantitative", "title": nil, "stack": nil, "axis": numberFormat(l.measures[0].largest)}
	return d
}

func (l *layout) measureRows(fields []*field) drawing {
	d := drawing{height: numberHeight * len(fields), hasValues: true}
	var titles []string
	for _, f := range fields {
		y, _ := f.number(0)
		titles, d.values = append(titles, f.title), append(d.values, object{"x": f.title, "y": y, "text": f.label(0)})
	}
	if l.x != nil {
		d.title = l.x.title + ": " + l.x.label(0)
	}
	names := labelChannel("x", "", titles)
	names["title"] = nil
	d.encoding = object{"y": names, "tooltip": []object{{"field": "x", "title": "Column"}, {"field": "text", "title": "Value"}}}
	return d
}
