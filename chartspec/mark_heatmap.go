package chartspec

import (
	"fmt"
	"math"
	"slices"
)

const maxLabelledCells = 700

var heatmap = &mark{
	name: "heatmap", about: "x by y, the measure as color; for cohorts", synonyms: []string{"rect", "heat", "cohort", "matrix"},
	keys:    []string{"color", "facet"},
	arrange: arrangeHeatmap,
	refuses: func(l *layout) string {
		switch {
		case l.x == nil || l.series == nil && len(l.measures) == 1:
			return "A heat map needs two columns as x and y, and a column of numbers as color."
		case l.repeats():
			return "A heat map needs one row for each x and y: aggregate the rows."
		}
		return ""
	},
	draw: drawHeatmap,
}

// arrangeHeatmap takes the measure from color. A hint may also give it as y, with the rows as color, as for a line.
func arrangeHeatmap(l *layout) {
	if l.hint.X+l.hint.Y+l.hint.Color == "" && l.findCohorts() {
		return
	}
	if l.followGrid() {
		return
	}
	l.arrange()
	if l.series == nil && l.hint.Y == "" && l.x != nil { // a table that is a grid already
		l.takeAllMeasures(maxCategories)
	}
}

func (l *layout) followGrid() bool {
	trial := *l
	trial.notes, trial.objections = nil, nil
	trial.x, trial.series = trial.find(l.hint.X), trial.find(l.hint.Y)
	amount := trial.find(l.hint.Color)
	if trial.x == nil || trial.series == nil || trial.x == trial.series || len(trial.objections) > 0 {
		return false
	}
	if others := trial.free(measure); amount == nil && len(others) > 0 && (trial.series.role != measure || trial.series.isScale()) {
		amount = others[len(others)-1]
	}
	if amount == nil || !amount.hasNumbers() || amount == trial.x || amount == trial.series {
		return false
	}
	yIsMeasure := trial.series.role == measure && l.countKeys(trial.x, amount) == l.rows() &&
		(amount.role != measure || amount.distinct() < trial.series.distinct() && !trial.series.evenlySpaced())
	if yIsMeasure {
		return false
	}
	amount.role = measure
	l.x, l.series, l.measures = trial.x, trial.series, []*field{amount}
	return true
}

func drawHeatmap(l *layout) drawing {
	p := l.newPlot(false)
	p.keepLargest(p.facet, maxFacets, p.facetOf)
	if p.series != nil && p.series.role <= sequence {
		p.keepLast(p.series, 2*maxCategories, seriesOf)
	} else {
		p.keepLargest(p.series, maxCategories, seriesOf)
	}
	p.limitLabels()
	if p.isEmpty() {
		return drawing{}
	}
	p.data = slices.DeleteFunc(p.data, func(d datum) bool { return !d.hasNumber && p.series == nil })
	p.name()
	d := p.drawing()
	across, down, rows := p.xChannel(), labelChannel("series", axisTitle(p.series), p.seriesLabels.order), len(p.seriesLabels.order)
	if p.series == nil { // as in the table, each measure is a column
		across, down, rows = labelChannel("series", nil, p.seriesLabels.order), labelChannel("x", axisTitle(p.x), p.keyLabels.order), len(p.keyLabels.order)
		across["axis"] = p.slantedIfNarrow(p.seriesLabels.order)
	} else {
		d.title = p.titleBy(p.measures, p.series, p.x, p.facet)
		l.resolved.Y, l.resolved.Color = l.resolved.Color, l.resolved.Y
	}
	for _, channel := range []object{across, down} {
		channel["scale"].(object)["paddingInner"], channel["axis"].(object)["domain"] = 0.05, false
	}
	d.height = max(22*rows, min(44*rows, d.height))
	d.layers = []object{newLayer(object{"type": "rect"}, object{"x": across, "y": down, "color": p.heatChannel(), "tooltip": d.tooltip})}
	if len(p.data) <= maxLabelledCells {
		d.layers = append(d.layers, p.cellLabels(d, across, down))
	}
	return d
}

func (p *plot) heatChannel() object {
	scale := object{}
	if ends := extremesOfY(p.data); ends[0].y < 0 && ends[1].y > 0 {
		reach := max(-ends[0].y, ends[1].y)
		scale = object{"domain": []float64{-reach, reach}, "domainMid": 0, "interpolate": "lab"}
	}
	legend := p.measures[0].guide(largestOf(p.measures))
	legend["orient"], legend["gradientLength"], legend["gradientThickness"], legend["tickCount"] = "bottom", 180, 8, 4
	return object{"field": "y", "type": "quantitative", "title": p.yChannel("y", false)["title"], "scale": scale, "legend": legend}
}

// cellLabels shrink with their cells, and go when they would be too small to read.
func (p *plot) cellLabels(d drawing, across, down object) object {
	var texts []string
	for i, datum := range p.data {
		texts = append(texts, p.cellLabel(datum))
		d.values[i]["text"] = texts[i]
	}
	size := fmt.Sprintf("min(bandwidth('x') / %g, 11)", 0.66*float64(max(longest(texts), 2)))
	shape := object{
		"type": "text", "fontSize": object{"expr": size}, "opacity": object{"expr": size + " >= 6.5 ? 1 : 0"},
		"fill": object{"expr": "luminance(scale('color', datum.y)) > 0.24 ? '#111' : '#fff'"},
	}
	return filtered("isValid(datum.y)", newLayer(shape, object{"x": across, "y": down, "text": object{"field": "text"}, "tooltip": d.tooltip}))
}

// cellLabel is shorter than the tooltip, unless the hint has a format.
func (p *plot) cellLabel(d datum) string {
	f, size := p.measureOf(d), math.Abs(d.y)
	switch {
	case p.hint.Format != "" || size >= 1e12 || size < 0.01:
		return f.label(d.row)
	case f.format != nil && f.largest >= 0.1:
		return p.formatted(d.y, ".0%")
	case f.format != nil:
		return f.label(d.row)
	case size >= 1e4:
		return p.shortNumber(d.y)
	case size >= 100:
		return p.formatted(d.y, ",d")
	case size >= 10:
		return p.formatted(d.y, ".1~f")
	default:
		return p.formatted(d.y, ".2~f")
	}
}
