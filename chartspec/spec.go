package chartspec

import "cmp"

const schemaURL = "https://vega.github.io/schema/vega-lite/v6.json"

type object = map[string]any

// drawing is the part of a spec that differs from mark to mark.
type drawing struct {
	title          string
	height         int
	values         []object
	mark, encoding object
	layers         []object // in place of mark
	hasValues      bool
}

func (l *layout) draw(m mark) drawing {
	switch {
	case m == number:
		return l.drawNumbers()
	case m == histogram:
		return l.drawHistogram()
	case l.rows() == 1 && len(l.measures) > 1:
		return l.drawMeasuresAsBars()
	default:
		return l.newPlot(m).plotted(m)
	}
}

// spec sets no background and no colour of text, so the page's theme decides them.
func (d drawing) spec(title string, drawn mark, suitable []mark) object {
	title = harmless(cmp.Or(clip(title, maxTitle), clip(d.title, maxTitle)))
	spec := object{
		"$schema":  schemaURL,
		"width":    "container",
		"height":   d.height,
		"autosize": object{"type": "fit-x", "contains": "padding"},
		"data":     object{"values": d.values},
		"encoding": d.encoding,
		"usermeta": object{"quern": object{"mark": drawn, "marks": suitable}},
	}
	if title != "" {
		spec["description"] = title
		// Without a limit, a long title squeezes the plot on a phone.
		spec["title"] = object{"text": title, "anchor": "start", "limit": object{"expr": "(containerSize()[0] || 600) - 16"}}
	}
	if d.layers != nil {
		spec["layer"], spec["view"] = d.layers, object{"stroke": nil}
	} else {
		spec["mark"] = d.mark
	}
	return spec
}

// labelChannel spells out its domain, which keeps the given order, and keeps a label whose measure is missing.
func labelChannel(field, title string, domain []string) object {
	return object{
		"field": field, "type": "nominal", "title": title,
		"scale": object{"domain": domain}, "axis": object{"labelAngle": 0, "labelLimit": 160},
	}
}

func colorChannel(field string, title any, domain []string) object {
	return object{
		"field": field, "type": "nominal", "title": title, "scale": object{"domain": domain},
		"legend": object{
			"orient": "bottom", "symbolOpacity": 1, "labelLimit": 140,
			"columns": object{"expr": "max(2, floor((containerSize()[0] || 600) / 150))"},
		},
	}
}

func amountChannel(field, title string, largest float64, fromZero bool) object {
	axis := numberFormat(largest)
	axis["tickCount"] = 6
	return object{"field": field, "type": "quantitative", "title": title, "scale": object{"zero": fromZero}, "axis": axis}
}

// numberFormat shortens large numbers on an axis or legend to 250k, 3M and 2B.
func numberFormat(largest float64) object {
	if largest < 1e5 || largest >= 1e15 {
		return object{}
	}
	return object{"format": "~s", "labelExpr": "datum.value == 0 ? '0' : replace(format(datum.value, '.12~s'), 'G', 'B')"}
}
