package chartspec

import (
	"fmt"
	"slices"
)

var funnel = &mark{
	name: "funnel", about: "stages x with counts y",
	keys:    []string{"sort"},
	arrange: (*layout).arrangeParts,
	refuses: func(l *layout) string {
		if l.rows() > maxCategories {
			return fmt.Sprintf("A funnel needs at most %d rows.", maxCategories)
		}
		return l.refuseParts("A funnel", false)
	},
	draw: drawFunnel,
}

// drawFunnel centres a bar for each stage, with its count and its share of the first stage beside it.
func drawFunnel(l *layout) drawing {
	l.series = nil
	p := l.newPlot(false)
	p.name()
	slices.SortStableFunc(p.data, byX)
	d, widest := p.drawing(), p.measures[0].largest
	var texts []string
	for i, stage := range p.data {
		record, ofFirst := d.values[i], p.shareLabel(stage.y, p.data[0].y, ".1~%")
		texts = append(texts, p.measures[0].label(stage.row)+" · "+ofFirst)
		record["from"], record["to"], record["text"] = (widest-stage.y)/2, (widest+stage.y)/2, texts[i]
		record["ofFirst"], record["ofPrevious"] = ofFirst, p.shareLabel(stage.y, p.data[max(i-1, 0)].y, ".1~%")
	}
	stages := labelChannel("x", nil, p.keyLabels.order)
	stages["scale"].(object)["paddingInner"], stages["axis"].(object)["domain"] = 0.15, false
	across := func(field string) object {
		room := object{"expr": fmt.Sprintf("max(width - %d, width / 3)", 7*longest(texts[:1])+4)}
		return object{"field": field, "type": "quantitative", "axis": nil, "scale": object{"domain": []float64{0, widest}, "nice": false, "range": []any{0, room}}}
	}
	tooltip := append(d.tooltip, tooltipLine("ofFirst", "Of the first stage"), tooltipLine("ofPrevious", "Of the stage before"))
	d.height = max(26*len(p.data), min(48*len(p.data), plotHeight))
	d.layers = []object{
		newLayer(object{"type": "bar"}, object{"y": stages, "x": across("from"), "x2": object{"field": "to"}, "tooltip": tooltip}),
		newLayer(object{"type": "text", "align": "left", "dx": 8, "fontSize": 12}, object{"y": stages, "x": across("to"), "text": object{"field": "text"}, "tooltip": tooltip}),
	}
	return d
}
