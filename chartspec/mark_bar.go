package chartspec

import "fmt"

var bar = &mark{
	name: "bar", about: "to compare or rank", synonyms: []string{"column", "barh", "bullet", "combo"},
	keys: []string{"color", "stack", "low", "high", "fit", "target", "y2", "facet", "sort"},
	draw: drawBars,
}

// underInk is the opacity of a bar on which a tick or a whisker must show, in print too.
const underInk = 0.65

func drawBars(l *layout) drawing {
	if l.x == nil || l.x.supplied && l.rows() > maxCategories { // bars of many bare numbers are their histogram
		return drawBins(l)
	}
	sideBySide := l.grouped() && l.stack == ""
	// Too many steps for a label each still fit as thin bars along a scale.
	isLong := l.x.continuous() && l.x.distinct() > maxSteps && !sideBySide && !l.repeats() && l.sort == "" && !l.isRanking()
	p := l.newPlot(isLong)
	p.numberRepeats()
	p.limitColors()
	if isLong {
		p.thinLines()
	} else {
		p.limitLabels()
	}
	if p.isEmpty() {
		return drawing{}
	}
	p.name()
	c := p.newCanvas(true)
	c.offset = sideBySide && (len(l.measures) > 1 || !l.repeats())
	shape := object{"type": "bar"}
	if c.has("target") || c.has("low") {
		shape["fillOpacity"] = underInk
	}
	encoding := c.encodeMeasure()
	if isLong {
		shape["orient"], shape["width"] = "vertical", object{"expr": fmt.Sprintf("max(0.8 * %s / %d, 1)", l.widthSignal(), l.x.distinct())}
		delete(encoding["x"].(object), "timeUnit")
	} else {
		c.spaceBands(encoding)
	}
	if !isLong && len(p.keyLabels.order) <= 3 {
		c.height = min(c.height, fewBarsHeight)
	}
	c.add(newLayer(shape, encoding))
	c.addTargetTicks()
	c.addErrorBars()
	return c.finishAcross()
}

// spaceBands keeps two or three bars from filling the whole width.
func (p *plot) spaceBands(encoding object) {
	scale := encoding["x"].(object)["scale"].(object)
	scale["paddingInner"], scale["paddingOuter"] = 0.25, 0.15
	if len(p.keyLabels.order) <= 3 && len(p.seriesLabels.order) == 0 && !p.labelsAreCrowded() {
		scale["paddingInner"], scale["paddingOuter"] = 0.45, 0.45
	}
}

func (c *canvas) addTargetTicks() {
	if !c.has("target") {
		return
	}
	if c.positional {
		c.addTargetLine()
		return
	}
	ticks := c.overlay("target", c.target, object{"type": "tick", "thickness": 3, "opacity": 1})
	if c.colors[c.target] == "" { // in its series' colour, a tick would vanish on its bar
		delete(ticks["encoding"].(object), "color")
	}
	c.add(ticks)
}

// finishAcross is [canvas.finish] for marks that may lie on their side.
func (c *canvas) finishAcross() drawing {
	d, perGroup := c.finish(), 1
	if c.offset {
		perGroup = len(c.seriesLabels.order)
	}
	c.turnIfCrowded(&d, perGroup)
	return d
}
