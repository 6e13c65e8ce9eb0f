package chartspec

const (
	maxNumbers   = 8
	numberHeight = 44
)

var number = &mark{
	name: "number", about: "one row's figures", synonyms: []string{"text", "kpi", "tile"}, summarises: true,
	refuses: func(l *layout) string {
		if l.rows() > 1 {
			return "The mark “number” needs a table of one row."
		}
		return ""
	},
	draw: drawNumbers,
}

// drawNumbers lists a single row's measures, each beside its name.
func drawNumbers(l *layout) drawing {
	l.takeAllMeasures(maxNumbers)
	d := drawing{height: numberHeight * len(l.measures)}
	for _, f := range l.measures {
		y, _ := f.number(0)
		d.values = append(d.values, object{"x": f.title, "y": y, "text": f.label(0)})
	}
	if l.x != nil {
		d.title = l.x.title + ": " + l.x.label(0)
	}
	names := labelChannel("x", nil, titlesOf(l.measures).order)
	names["axis"] = object{"domain": false, "ticks": false, "labelFontSize": 13, "labelPadding": 12, "labelLimit": 160}
	d.layers = []object{newLayer(
		object{"type": "text", "align": "left", "x": 0, "fontSize": 26, "fontWeight": 600},
		object{"y": names, "text": object{"field": "text", "type": "nominal"}, "tooltip": []object{tooltipLine("x", "Column"), tooltipLine("text", "Value")}},
	)}
	d.layers[0]["view"] = object{"stroke": nil}
	return d
}
