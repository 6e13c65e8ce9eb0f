package chartspec

var pie = &mark{
	name: "pie", about: "parts of a whole", synonyms: []string{"arc", "donut", "doughnut"},
	keys:    []string{"facet", "sort"},
	arrange: (*layout).arrangeParts,
	refuses: func(l *layout) string { return l.refuseParts("A pie chart", false) },
	draw:    drawPie,
}

// refuseParts is for the marks that show one measure's parts or stages.
func (l *layout) refuseParts(chart string, signed bool) string {
	switch amount := l.measures[0]; {
	case l.x == nil || l.x.supplied && l.x.role == counter:
		return chart + " needs a column of labels as x."
	case len(l.measures) > 1:
		return chart + " needs one column as y."
	case l.countKeys(l.x, nil) < l.rows():
		return chart + " needs one row for each x: aggregate the rows."
	case !signed && (amount.lowest < 0 || amount.highest == 0):
		return chart + " needs values above zero."
	}
	return ""
}

func drawPie(l *layout) drawing {
	l.series = nil
	p := l.newPlot(false)
	p.keepLargest(p.facet, maxFacets, p.facetOf)
	p.foldSmallest(p.x, maxSeries, func(d *datum) *int32 { return &d.key })
	if p.isEmpty() {
		return drawing{}
	}
	p.name()
	d, totals := p.drawing(), map[int32]float64{}
	for _, datum := range p.data {
		totals[p.facetOf(datum)] += datum.y
	}
	legend := append([]string{}, p.keyLabels.order...)
	for i, datum := range p.data {
		rank, total := int(datum.x), totals[p.facetOf(datum)]
		if p.facet == nil {
			legend[rank] = p.shareLabel(datum.y, total, ".0%") + " " + legend[rank]
		}
		d.values[i]["order"], d.values[i]["series"], d.values[i]["share"] = rank, legend[rank], p.shareLabel(datum.y, total, ".1%")
	}
	d.height = min(d.height, 240)
	d.layers = []object{newLayer(object{"type": "arc", "innerRadius": d.height / 4, "padAngle": 0.01}, object{
		"theta":   object{"field": "y", "type": "quantitative", "title": p.measures[0].title, "stack": "normalize"},
		"color":   colorChannel("series", axisTitle(p.x), legend),
		"order":   object{"field": "order", "type": "quantitative"},
		"tooltip": append(d.tooltip, tooltipLine("share", shareTitle)),
	})}
	return d
}
