package chartspec

var point = &mark{
	name: "point", about: "a scatter", synonyms: []string{"scatter", "scatterplot", "circle", "dot", "tick", "errorbar"},
	keys:    []string{"color", "low", "high", "fit", "target", "y2", "facet", "sort"},
	arrange: func(l *layout) { l.arrangeAxes(true) },
	refuses: func(l *layout) string {
		if l.x == nil {
			return "A scatter needs a column as x."
		}
		return ""
	},
	draw: drawPoints,
}

func drawPoints(l *layout) drawing {
	p := l.newPlot(l.x.continuous() && l.sort == "")
	p.limitColors()
	if !p.positional {
		p.limitLabels()
	}
	if p.isEmpty() {
		return drawing{}
	}
	p.sample()
	p.name()
	c := p.newCanvas(false)
	shape := object{"type": "point", "filled": true, "size": 60, "opacity": 0.85}
	switch {
	case len(p.data) > maxDetailed:
		shape["size"], shape["opacity"] = 20, 0.45
	case len(p.data) > maxSteps:
		shape["size"], shape["opacity"] = 32, 0.6
	}
	c.offset = p.low != nil && !p.positional && p.grouped() // or the error bars would hide each other
	if p.fit != nil && p.positional && len(p.data) > maxCategories {
		c.addBand() // the range is the fitted line's
	} else {
		c.addErrorBars()
	}
	c.add(newLayer(shape, c.encodeMeasure()))
	c.addTargetTicks()
	return c.finishAcross()
}
