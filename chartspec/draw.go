package chartspec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"quern/frame"
)

const (
	plotHeight     = 300
	maxTimeTicks   = 12
	maxTooltip     = 8   // columns
	maxDetailed    = 500 // marks whose tooltips also list the columns that are not drawn
	maxDotted      = 60  // points on a line that still shows each one
	maxUpright     = 8   // categories, and
	maxUprightText = 48  // their characters in all, that fit under upright bars at phone width
)

// plotted draws the marks that have an x.
func (p *plot) plotted(m mark) drawing {
	d := drawing{title: p.title(), height: plotHeight, hasValues: slices.ContainsFunc(p.data, func(d datum) bool { return d.hasNumber })}
	if !d.hasValues {
		return d
	}
	d.encoding = object{"x": p.xChannel(), "y": p.yChannel(m == bar || m == area)}
	d.values, d.encoding["tooltip"] = p.values()
	if len(p.seriesLabels.order) > 0 {
		d.encoding["color"] = colorChannel("series", p.seriesTitle(), p.seriesLabels.order)
	}
	switch m {
	case line, area:
		d.mark = p.pathMark(m)
	case bar:
		p.drawBars(&d)
	case heatmap:
		p.drawHeatmap(&d)
	case pie:
		p.drawPie(&d)
	default:
		d.mark = object{"type": "point", "filled": true, "size": 60, "opacity": 0.85}
		if len(p.data) > maxDetailed {
			d.mark["size"], d.mark["opacity"] = 20, 0.45
		}
		p.turnIfCrowded(&d, 1)
	}
	return d
}

func (p *plot) title() string {
	dimensions := []*field{p.x}
	if p.series != nil {
		dimensions = append(dimensions, p.series)
	}
	return joinTitles(p.measures...) + " by " + lowerFirst(joinTitles(dimensions...))
}

func (p *plot) seriesTitle() any {
	if p.series == nil {
		return nil
	}
	return p.series.title
}

// values uses fixed field names, as Vega-Lite reads a dot, bracket or quote in a name as a path.
// Tooltips are formatted here, so they are the same in every time zone and keep long integers.
func (p *plot) values() (values, tooltip []object) {
	shown := p.tooltipFields()
	for i, f := range shown {
		tooltip = append(tooltip, object{"field": "t" + strconv.Itoa(i), "type": "nominal", "title": f.title})
	}
	for _, d := range p.data {
		value := object{"x": p.xValue(d), "y": nil}
		if d.hasNumber {
			value["y"] = d.y
		}
		if label, ok := p.seriesLabels.byCode[d.series]; ok {
			value["series"] = label
		}
		for i, f := range shown {
			value["t"+strconv.Itoa(i)] = f.label(d.row)
		}
		values = append(values, value)
	}
	return values, tooltip
}

func (p *plot) tooltipFields() []*field {
	shown := []*field{p.x}
	if p.series != nil {
		shown = append(shown, p.series)
	}
	shown = append(shown, p.measures...)
	others := p.free(category, identifier, instant, counter, sequence, measure)
	room := max(maxTooltip-len(shown), 0)
	if len(p.data) > maxDetailed {
		others, room = p.free(category, identifier), 1
	}
	return append(shown, others[:min(len(others), room)]...)
}

func (p *plot) xValue(d datum) any {
	switch {
	case !p.positional:
		return p.keyLabels.byCode[d.key]
	case p.x.role == instant:
		return time.UnixMilli(int64(d.x)).UTC().Format(time.RFC3339Nano)
	default:
		return d.x
	}
}

func (p *plot) xChannel() object {
	if !p.positional {
		channel := labelChannel("x", p.x.title, p.keyLabels.order)
		if p.x.role <= sequence {
			channel["type"], channel["axis"] = "ordinal", object{"labelAngle": 0, "labelOverlap": "parity", "labelSeparation": 8}
		}
		return channel
	}
	channel := amountChannel("x", p.x.title, p.x.largest, false)
	switch p.x.role {
	case counter: // as a time, the year 2024 would be two seconds into 1970
		channel["axis"], channel["scale"] = object{"format": "d", "tickMinStep": 1, "grid": false}, object{"zero": false, "nice": false, "padding": 10}
	case instant:
		span := time.UnixMilli(int64(slices.MaxFunc(p.data, byX).x)).Sub(time.UnixMilli(int64(slices.MinFunc(p.data, byX).x)))
		channel["type"], channel["scale"] = "temporal", object{"type": "utc", "padding": 10}
		if unit := grains[p.x.grain].timeUnit; unit != "" {
			channel["timeUnit"] = unit
		}
		channel["axis"] = object{
			"format": p.x.axisFormat(span), "grid": false, "labelFlush": false, "labelSeparation": 8,
			"tickCount": object{"expr": fmt.Sprintf("min(%d, max(2, ceil(width / 90)))", p.timeTicks())},
		}
		if p.x.showsZone() {
			channel["title"] = p.x.title + " (" + p.table.Zone().String() + ")"
		}
	}
	return channel
}

// timeTicks bounds the ticks. On an axis of dates, more ticks than gaps would repeat a label.
func (p *plot) timeTicks() int {
	if p.x.grain > days {
		return maxTimeTicks
	}
	return min(max(p.x.distinct()-1, 1), maxTimeTicks)
}

func (p *plot) yChannel(fromZero bool) object {
	first := p.measures[0]
	largest := slices.MaxFunc(p.measures, func(a, b *field) int { return cmp.Compare(a.largest, b.largest) }).largest
	channel := amountChannel("y", first.title, largest, fromZero)
	if len(p.measures) > 1 {
		channel["title"] = nil
	} else if first.Type == frame.Integer {
		channel["axis"].(object)["tickMinStep"] = 1
	}
	channel["stack"] = nil
	return channel
}

func (p *plot) pathMark(m mark) object {
	// Hidden points still catch the pointer, and so give each row its tooltip.
	dots := object{"size": 80, "opacity": 0}
	if len(p.data) <= maxDotted*max(len(p.seriesLabels.order), 1) {
		dots = object{"size": 36, "opacity": 1}
	}
	if m == area {
		return object{"type": "area", "line": true, "point": dots, "fillOpacity": 0.25}
	}
	return object{"type": "line", "point": dots}
}

func (p *plot) drawBars(d *drawing) {
	d.mark = object{"type": "bar"}
	scale := d.encoding["x"].(object)["scale"].(object)
	scale["paddingInner"], scale["paddingOuter"] = 0.25, 0.15
	perGroup := 1
	if p.grouped() && len(p.seriesLabels.order) > 0 {
		perGroup = len(p.seriesLabels.order)
		d.encoding["xOffset"] = object{"field": "series", "type": "nominal", "scale": object{"domain": p.seriesLabels.order}}
	}
	p.turnIfCrowded(d, perGroup)
}

// turnIfCrowded lays many or long categories down the side, where they can be read.
func (p *plot) turnIfCrowded(d *drawing, perGroup int) {
	categories := len(p.keyLabels.order)
	if p.x.role < category || categories <= maxUpright && categories*longest(p.keyLabels.order) <= maxUprightText {
		return
	}
	d.encoding["x"], d.encoding["y"] = d.encoding["y"], d.encoding["x"]
	if offset, ok := d.encoding["xOffset"]; ok {
		d.encoding["yOffset"] = offset
		delete(d.encoding, "xOffset")
	}
	d.height = max(categories*max(22, 10*perGroup+6), min(categories*36, plotHeight))
}

func longest(labels []string) (length int) {
	for _, label := range labels {
		length = max(length, utf8.RuneCountInString(label))
	}
	return length
}

func (p *plot) drawHeatmap(d *drawing) {
	scale := object{"scheme": "blues", "nice": true}
	if ends := extremesOfY(p.data); ends[0].y < 0 && ends[1].y > 0 {
		scale = object{"scheme": "redblue", "domainMid": 0, "nice": true}
	}
	d.mark = object{"type": "rect"}
	d.height = max(22*len(p.seriesLabels.order), min(44*len(p.seriesLabels.order), plotHeight))
	d.encoding["y"] = labelChannel("series", p.series.title, p.seriesLabels.order)
	d.encoding["color"] = object{"field": "y", "type": "quantitative", "title": p.measures[0].title, "scale": scale, "legend": numberFormat(p.measures[0].largest)}
	if p.x.role >= category && len(p.keyLabels.order)*longest(p.keyLabels.order) > maxUprightText {
		d.encoding["x"].(object)["axis"] = object{"labelAngle": -45, "labelLimit": 120}
	}
}

func (p *plot) drawPie(d *drawing) {
	for i, value := range d.values {
		value["order"] = i
	}
	d.mark = object{"type": "arc", "innerRadius": 55, "padAngle": 0.01}
	d.encoding = object{
		"theta":   object{"field": "y", "type": "quantitative", "title": p.measures[0].title, "stack": true},
		"color":   colorChannel("x", p.x.title, p.keyLabels.order),
		"order":   object{"field": "order", "type": "quantitative"},
		"tooltip": d.encoding["tooltip"],
	}
}
