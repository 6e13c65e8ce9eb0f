package chartspec

const maxDotted = 60 // points on a line that still shows each one

var line = &mark{
	name: "line", about: "over time", synonyms: []string{"timeserie"},
	keys:    []string{"color", "low", "high", "fit", "target", "y2", "facet"},
	refuses: refusePath, draw: drawLine,
}

var area = &mark{
	name: "area", about: "a filled line",
	keys:    []string{"color", "stack", "low", "high", "fit", "target", "y2", "facet"},
	refuses: refusePath, draw: drawArea,
}

func refusePath(l *layout) string {
	switch {
	case l.x == nil:
		return "A line or area needs a column as x."
	case l.repeats():
		return "A line or area needs one row for each x and color: aggregate the rows, or name the column that tells them apart as color."
	}
	return ""
}

func (l *layout) newPath() *plot {
	p := l.newPlot(l.x.continuous())
	p.limitColors()
	p.thinLines()
	p.name()
	return p
}

// dots are hidden when many. They still catch the pointer, and so give each row its tooltip.
func (p *plot) dots() object {
	most := maxDotted
	if p.facet != nil {
		most = maxDotted / 4
	}
	if len(groupBy(p.data, keyOf)) > most {
		return object{"size": 80, "opacity": 0}
	}
	return object{"size": 30, "opacity": 1}
}

func drawLine(l *layout) drawing {
	p := l.newPath()
	if p.isEmpty() {
		return drawing{}
	}
	forecasts := p.forecasts()
	p.joinForecasts(forecasts)
	c := p.newCanvas(false)
	if len(forecasts) > 0 && len(p.seriesLabels.order) == 2 {
		c.title, c.selfEvident = p.titleBy(p.measures, p.x, p.facet), true
	}
	c.addBand()
	c.addTargetLine()
	if len(forecasts) == 0 {
		c.add(newLayer(object{"type": "line", "point": c.dots()}, c.encodeMeasure()))
		return c.finish()
	}
	for i, d := range c.data {
		c.values[i]["forecast"], c.values[i]["joins"] = forecasts[d.series], d.joins
	}
	dots := c.dots()
	dots["type"], dots["filled"] = "point", true
	c.add(
		filtered("!datum.forecast", newLayer(object{"type": "line"}, c.encodeMeasure())),
		filtered("datum.forecast", newLayer(object{"type": "line", "strokeDash": []int{5, 3}}, c.encodeMeasure())),
		filtered("!datum.joins", newLayer(dots, c.encodeMeasure())),
	)
	return c.finish()
}

func drawArea(l *layout) drawing {
	p := l.newPath()
	if p.isEmpty() {
		return drawing{}
	}
	shape := object{"type": "area", "line": true, "point": p.dots(), "fillOpacity": 0.25}
	if p.stack != "" {
		p.fillStacks()
		shape = object{"type": "area", "point": object{"size": 80, "opacity": 0}, "fillOpacity": 0.9}
	}
	c := p.newCanvas(true)
	c.addBand()
	c.add(newLayer(shape, c.encodeMeasure()))
	c.addTargetLine()
	return c.finish()
}
