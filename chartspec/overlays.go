package chartspec

import (
	"slices"
	"strconv"
)

// canvas lays marks over one pair of axes: the measures, and the columns that a hint draws with them.
type canvas struct {
	*plot
	drawing
	fromZero    bool
	offset      bool // series stand side by side
	selfEvident bool // the legend needs no title

	legend []string          // the series, then the overlays that have a colour of their own
	colors map[*field]string // those overlays' places in the legend
}

func (p *plot) newCanvas(fromZero bool) *canvas {
	c := &canvas{plot: p, drawing: p.drawing(), fromZero: fromZero, legend: slices.Clone(p.seriesLabels.order), colors: map[*field]string{}}
	for _, f := range present(p.fit, p.target, p.y2) {
		if !p.differsBySeries(f) {
			c.giveColor(f)
		}
	}
	for i, d := range p.data {
		c.addOverlayValues(c.values[i], d)
	}
	c.addStackValues()
	return c
}

func (c *canvas) giveColor(f *field) {
	if len(c.legend) == 0 {
		c.legend = []string{c.measures[0].title}
	}
	taken := names{}
	for _, label := range c.legend {
		taken.unique(label)
	}
	c.colors[f] = taken.unique(f.title)
	c.legend = append(c.legend, c.colors[f])
}

// differsBySeries tells a target for each region from one for all.
func (p *plot) differsBySeries(f *field) bool {
	if p.series == nil {
		return false
	}
	if p.repeats() {
		return true
	}
	seen := map[[2]int32]float64{}
	for _, d := range p.data {
		place := p.stackOf(d)
		x, ok := f.number(d.row)
		if before, known := seen[place]; ok && known && before != x {
			return true
		} else if ok {
			seen[place] = x
		}
	}
	return false
}

func (l *layout) hasOverlayAt(row int) bool {
	return slices.ContainsFunc(l.overlays(), func(f *field) bool {
		_, ok := f.number(row)
		return ok
	})
}

// addOverlayValues leaves a key out where the datum has no part in that overlay, and null where its cell is a gap.
func (c *canvas) addOverlayValues(record object, d datum) {
	for _, key := range c.columnKeys(&Hint{}) {
		f := *key.column
		isRange := key.name == "low" || key.name == "high"
		switch {
		case f == nil || key.name == "facet":
		case d.joins && isRange:
			record[key.name] = d.y // the last known value is certain, so the band opens from it
		case d.joins, d.summed && (!d.hasNumber || c.colors[f] == ""), c.series == nil && c.measureOf(d) != c.rangedMeasure():
		default:
			record[key.name] = nil
			if x, ok := f.number(d.row); ok {
				record[key.name] = x
			}
		}
	}
}

// rangedMeasure is the one of several measures that low and high belong to: a forecast, or else the last.
func (l *layout) rangedMeasure() *field {
	if i := slices.IndexFunc(l.measures, func(f *field) bool { return forecastWords.MatchString(f.Name) }); i >= 0 {
		return l.measures[i]
	}
	return l.measures[len(l.measures)-1]
}

// encode places a field of the records in its series' colour.
func (c *canvas) encode(field string) object {
	encoding := object{"x": c.xChannel(), "y": c.yChannel(field, c.fromZero), "tooltip": c.tooltip}
	if len(c.seriesLabels.order) > 0 {
		encoding["color"] = c.seriesColor()
	} else if len(c.legend) > 0 {
		encoding["color"] = c.fixedColor(c.legend[0])
	}
	if c.offset {
		encoding["xOffset"] = object{"field": "series", "type": "nominal", "scale": object{"domain": c.seriesLabels.order, "paddingInner": 0.08}}
	}
	return encoding
}

func (c *canvas) seriesColor() object {
	if len(c.legend) > len(c.seriesLabels.order) || c.selfEvident {
		return colorChannel("series", nil, c.legend)
	}
	return colorChannel("series", axisTitle(c.series), c.legend)
}

// fixedColor gives a whole layer one place in the legend. Vega-Lite takes a legend only on a field, so the label goes in the records.
func (c *canvas) fixedColor(label string) object {
	field := "legend" + strconv.Itoa(slices.Index(c.legend, label))
	for _, record := range c.values {
		record[field] = label
	}
	return colorChannel(field, nil, c.legend)
}

// has reports whether any record has a value under the key. Vega warns of a layer with none.
func (c *canvas) has(key string) bool {
	return slices.ContainsFunc(c.values, func(record object) bool { return record[key] != nil })
}

// overlay is a layer of the records that have the key.
func (c *canvas) overlay(key string, f *field, mark object) object {
	encoding := c.encode(key)
	if label, own := c.colors[f]; own {
		encoding["color"] = c.fixedColor(label)
		delete(encoding, "xOffset")
	}
	return filtered("isDefined(datum."+key+")", newLayer(mark, encoding))
}

func (c *canvas) add(layers ...object) { c.layers = append(c.layers, layers...) }

func (c *canvas) addBand() {
	if c.has("low") && c.has("high") {
		band := c.overlay("low", c.low, object{"type": "area", "opacity": 0.2})
		band["encoding"].(object)["y2"] = object{"field": "high"}
		delete(band["encoding"].(object), "tooltip")
		c.add(band)
	}
}

// addErrorBars draws in the theme's ink, which shows on a bar of any colour.
func (c *canvas) addErrorBars() {
	if !c.has("low") || !c.has("high") {
		return
	}
	whisker := c.overlay("low", c.low, object{"type": "rule", "strokeWidth": 1.5})
	whisker["encoding"].(object)["y2"] = object{"field": "high"}
	layers := []object{whisker}
	if len(c.data) <= maxCategories {
		for _, end := range []string{"low", "high"} {
			layers = append(layers, c.overlay(end, c.low, object{"type": "tick", "size": 10, "thickness": 1.5, "opacity": 1}))
		}
	}
	for _, layer := range layers {
		delete(layer["encoding"].(object), "color")
	}
	c.add(layers...)
}

func (c *canvas) addTargetLine() {
	if c.has("target") {
		c.add(c.overlay("target", c.target, object{"type": "line", "strokeDash": []int{5, 4}, "strokeWidth": 1.5}))
	}
}

// finish adds what every mark on two axes draws last.
func (c *canvas) finish() drawing {
	if c.has("fit") {
		c.add(c.overlay("fit", c.fit, object{"type": "line", "strokeWidth": 2.5}))
	}
	if c.has("y2") {
		c.addSecondAxis()
	}
	return c.drawing
}

func (c *canvas) addSecondAxis() {
	if c.facet != nil {
		c.note("Each panel has scales of its own.")
	}
	shown := *c.y2
	if shown.format != nil && shown.format.Currency() != "" && shown.format.Currency() != c.currency() {
		shown.format = nil // rather no sign than the first axis's
	}
	channel := amountChannel("y2", &shown, shown.largest, c.fromZero)
	axis := channel["axis"].(object)
	axis["orient"], axis["grid"] = "right", false
	mark := object{"type": "line", "point": c.dots()}
	if c.colors[c.y2] == "" {
		mark["strokeDash"] = []int{2, 3}
	}
	c.secondAxis = c.overlay("y2", c.y2, mark)
	c.secondAxis["encoding"].(object)["y"] = channel
}
