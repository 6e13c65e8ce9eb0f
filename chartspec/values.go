package chartspec

import (
	"slices"
	"strconv"
	"time"
)

const (
	maxTooltip  = 8   // columns
	maxDetailed = 500 // marks whose tooltips also list the columns that are not drawn
)

// drawing starts a chart with a record for each datum, in the same order. Field names are fixed, as Vega-Lite reads a
// dot, bracket or quote in a name as a path. Tooltips are written here, so they are the same in every time zone and
// keep long integers.
func (p *plot) drawing() drawing {
	d := p.emptyDrawing()
	shown := p.tooltipFields()
	for _, datum := range p.data {
		record := p.record(datum)
		for i, f := range shown {
			record["t"+strconv.Itoa(i)] = p.tooltipText(f, datum)
		}
		d.values = append(d.values, record)
	}
	for i, f := range shown {
		d.tooltip = append(d.tooltip, tooltipLine("t"+strconv.Itoa(i), f.title))
	}
	return d
}

func (p *plot) emptyDrawing() drawing {
	dimensions := slices.DeleteFunc(present(p.x, p.series, p.facet), func(f *field) bool { return f.supplied })
	d := drawing{title: p.titleBy(slices.Concat(p.measures, present(p.target, p.y2)), dimensions...), height: plotHeight}
	if p.facet != nil {
		d.panels, d.height = len(p.facetLabels.order), panelHeight
	}
	return d
}

func (p *plot) record(d datum) object {
	record := object{"x": p.xValue(d), "y": nil}
	if d.hasNumber {
		record["y"] = d.y
	}
	if label, ok := p.seriesLabels.byCode[d.series]; ok {
		record["series"] = label
	}
	if p.facet != nil {
		record["facet"], record["panel"] = p.facetLabels.byCode[p.facetOf(d)], p.facetLabels.rank(p.facetOf(d))
	}
	return record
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

func (p *plot) tooltipFields() []*field {
	shown := slices.Concat(present(p.facet, p.x, p.series), p.measures, p.overlays())
	others := p.free(category, identifier, instant, counter, sequence, measure)
	room := max(maxTooltip-len(shown), 0)
	if len(p.data) > maxDetailed {
		others, room = p.free(category, identifier), 1
	}
	if p.measures[0].supplied || slices.ContainsFunc(p.data, func(d datum) bool { return d.summed }) {
		room = 0
	}
	shown = append(shown, others[:min(len(others), room)]...)
	var once []*field
	for _, f := range shown {
		if !slices.Contains(once, f) {
			once = append(once, f)
		}
	}
	return once
}

func (p *plot) tooltipText(f *field, d datum) string {
	switch {
	case !d.summed:
	case f == p.x && d.key == otherCode:
		return otherLabel
	case f == p.series:
		return p.seriesLabels.byCode[d.series]
	case f == p.measureOf(d):
		return f.amountLabel(d.y)
	case f != p.x && f != p.facet:
		return "–"
	}
	return f.label(d.row)
}

func tooltipLine(field, title string) object {
	return object{"field": field, "type": "nominal", "title": title}
}
