package chartspec

import "slices"

// checkStack drops a stack that would mislead, and the keys that a stack leaves no place for.
func (l *layout) checkStack() {
	hasNegatives := slices.ContainsFunc(l.measures, func(f *field) bool { return f.lowest < 0 })
	switch {
	case l.stack == "":
		return
	case l.series == nil && len(l.measures) == 1:
		if l.stack == stackShare {
			l.object("Shares need color, or several columns as y.")
		}
		l.stack = ""
		return
	case l.stack == stackShare && hasNegatives:
		l.object("Shares need values that are not negative, so the parts are stacked as sums.")
		l.stack = stackSum
	}
	if l.low != nil {
		l.object("A stack cannot show low and high.")
		l.low, l.high = nil, nil
	}
	if l.stack == stackShare && (l.target != nil || l.fit != nil) {
		l.object("Shares cannot show target or fit.")
		l.target, l.fit = nil, nil
	}
}

func (p *plot) stackOf(d datum) [2]int32 { return [2]int32{p.facetOf(d), d.key} }

// fillStacks gives every series a value at every x, or an area would slope across the gap and lift those above it.
func (p *plot) fillStacks() {
	stacks := groupBy(p.data, p.stackOf)
	var codes []int32
	for _, d := range p.data {
		if !slices.Contains(codes, d.series) {
			codes = append(codes, d.series)
		}
	}
	for _, d := range slices.Clone(p.data) {
		stack := stacks[p.stackOf(d)]
		if stack[0] != d {
			continue
		}
		for _, code := range codes {
			if !slices.ContainsFunc(stack, func(other datum) bool { return other.series == code }) {
				p.data = append(p.data, datum{row: d.row, key: d.key, series: code, x: d.x, summed: true})
			}
		}
	}
}

// addStackValues adds each record's place in its stack, and its share for the tooltip.
func (c *canvas) addStackValues() {
	if c.stack == "" {
		return
	}
	totals := map[[2]int32]float64{}
	for _, d := range c.data {
		totals[c.stackOf(d)] += d.y
	}
	for i, d := range c.data {
		c.values[i]["y"], c.values[i]["order"] = d.y, c.seriesLabels.rank(d.series)
		if c.stack == stackShare {
			c.values[i]["share"] = c.shareLabel(d.y, totals[c.stackOf(d)], ".1%")
		}
	}
	if c.stack == stackShare {
		c.tooltip = append(c.tooltip, tooltipLine("share", shareTitle))
	}
}

const shareTitle = "Share of total"

func (s *source) shareLabel(part, whole float64, format string) string {
	if share := part / whole; whole > 0 && share < 1e15 {
		return s.formatted(share, format)
	}
	return "–"
}

// encodeMeasure is [canvas.encode] for the main marks, which alone are stacked.
func (c *canvas) encodeMeasure() object {
	encoding := c.encode("y")
	if c.stack == "" {
		return encoding
	}
	y := encoding["y"].(object)
	y["stack"], encoding["order"] = "zero", object{"field": "order", "type": "quantitative"}
	if c.stack == stackShare {
		y["stack"], y["axis"] = "normalize", object{"format": ".0%", "tickCount": 5}
		if title, ok := y["title"].(string); ok && c.locale.English() && !c.measures[0].isFraction() {
			y["title"] = "Share of " + lowerFirst(title)
		}
	}
	return encoding
}
