package chartspec

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"quern/frame"
)

const (
	plotHeight     = 300
	fewBarsHeight  = 220
	panelHeight    = 150
	maxTimeTicks   = 12
	maxUpright     = 8  // categories, and
	maxUprightText = 48 // their characters in all, that fit under upright bars at phone width
)

// widthSignal is Vega's name for the width of one plot.
func (l *layout) widthSignal() string {
	if l.facet != nil {
		return "child_width"
	}
	return "width"
}

func (l *layout) ticksAcross(most int) object {
	return object{"expr": fmt.Sprintf("min(%d, max(2, ceil(%s / 90)))", most, l.widthSignal())}
}

// calendarUnit matches a title that dates on an axis already say.
var calendarUnit = regexp.MustCompile(`(?i)^(date|day|month|quarter|year|period)$`)

func axisTitle(f *field) any {
	switch {
	case f == nil || f.supplied && f.role != counter:
		return nil
	case f.role == instant && !f.showsZone() && calendarUnit.MatchString(f.title):
		return nil
	case f.showsZone():
		return f.title + " (" + f.table.Zone().String() + ")"
	default:
		return f.title
	}
}

func (p *plot) xChannel() object {
	if !p.positional {
		return p.labelsAcross()
	}
	channel := amountChannel("x", p.x, p.x.largest, false)
	channel["axis"].(object)["tickCount"] = p.ticksAcross(8)
	switch p.x.role {
	case counter: // as a time, the year 2024 would be two seconds into 1970
		channel["axis"] = object{"format": "d", "tickMinStep": 1, "grid": false, "labelFlush": false}
		channel["scale"] = object{"zero": false, "nice": false, "padding": 10}
	case instant:
		span := time.UnixMilli(int64(slices.MaxFunc(p.data, byX).x)).Sub(time.UnixMilli(int64(slices.MinFunc(p.data, byX).x)))
		if p.facet != nil && !p.x.showsZone() { // it would repeat under every panel
			channel["title"] = nil
		}
		channel["type"], channel["scale"] = "temporal", object{"type": "utc", "padding": 10}
		if unit := grains[p.x.grain].timeUnit; unit != "" {
			channel["timeUnit"] = unit
		}
		channel["axis"] = object{
			"format": p.x.axisFormat(span), "grid": false, "labelFlush": false, "labelSeparation": 8, "tickCount": p.ticksAcross(p.timeTicks()),
		}
	}
	return channel
}

// labelsAcross thins out ordered labels that would overlap, as a reader can fill them in. Others it slants.
func (p *plot) labelsAcross() object {
	channel := labelChannel("x", axisTitle(p.x), p.keyLabels.order)
	switch {
	case p.isOrdered() || len(p.keyLabels.order) > maxCategories:
		channel["type"], channel["axis"] = "ordinal", object{"labelAngle": 0, "labelOverlap": "parity", "labelSeparation": 5, "ticks": false, "labelPadding": 7}
	case p.labelsAreCrowded():
		channel["axis"] = p.slantedIfNarrow(p.keyLabels.order)
	}
	return channel
}

func (l *layout) slantedIfNarrow(labels []string) object {
	narrow := fmt.Sprintf("%s < %d", l.widthSignal(), len(labels)*(7*longest(labels)+4))
	return object{
		"labelAngle": object{"expr": narrow + " ? -45 : 0"}, "labelAlign": object{"expr": narrow + " ? 'right' : 'center'"},
		"labelBaseline": "top", "labelLimit": 120, "ticks": false, "labelPadding": 7,
	}
}

func (p *plot) isOrdered() bool {
	return p.x != nil && p.x.role <= sequence && !strings.HasSuffix(p.sort, "y") && !p.isRanking()
}

func (p *plot) labelsAreCrowded() bool {
	room := maxUprightText
	if p.facet != nil {
		room = maxUprightText * 2 / 3
	}
	return len(p.keyLabels.order) > maxUpright || len(p.keyLabels.order)*longest(p.keyLabels.order) > room
}

// timeTicks bounds the ticks. On an axis of dates, more ticks than gaps would repeat a label.
func (p *plot) timeTicks() int {
	if p.x.grain > days {
		return maxTimeTicks
	}
	return min(max(p.x.distinct()-1, 1), maxTimeTicks)
}

// yChannel puts a field of the records on the measures' axis.
func (p *plot) yChannel(field string, fromZero bool) object {
	channel := amountChannel(field, p.measures[0], largestOf(p.measures), fromZero)
	if len(p.measures) > 1 {
		channel["title"] = nil
	}
	if p.facet != nil {
		channel["axis"].(object)["tickCount"], channel["scale"].(object)["nice"] = 4, 4
	}
	return channel
}

func amountChannel(name string, f *field, largest float64, fromZero bool) object {
	axis := f.guide(largest)
	axis["tickCount"] = 6
	return object{"field": name, "type": "quantitative", "title": axisTitle(f), "scale": object{"zero": fromZero, "nice": 6}, "axis": axis, "stack": nil}
}

// guide formats an axis or a legend. It shortens large numbers to 250k, 3M and 2B, and has no tick finer than it can show.
func (f *field) guide(largest float64) object {
	guide, currency := object{}, ""
	hasFormat := f.format != nil && f.format.D3() != ""
	if f.Type == frame.Integer {
		guide["tickMinStep"] = 1
	}
	if hasFormat {
		guide["format"] = f.format.D3()
		if f.format.Currency() != "" {
			currency = "$"
		}
		if step := f.format.Step(); step > 0 && f.Type != frame.Integer {
			guide["tickMinStep"] = step
		}
		if f.format.Percent() || largest >= 20 {
			guide["labelExpr"] = fmt.Sprintf("format(datum.value, '%s')", f.format.Trimmed().D3())
		}
	}
	if largest >= 1e5 && largest < 1e15 {
		short := fmt.Sprintf("format(datum.value, '%s.12~s')", currency)
		if f.locale.English() { // elsewhere a billion may be a thousand times more
			short = "replace(" + short + ", 'G', 'B')"
		}
		if hasFormat && largest < 1e7 { // a format is followed where there is room for it
			short = fmt.Sprintf("(containerSize()[0] || 600) < 480 ? %s : %s", short, guide["labelExpr"])
		}
		guide["labelExpr"] = short
	}
	return guide
}

// labelChannel spells out its domain, which keeps the given order, and keeps a label whose measure is missing.
func labelChannel(field string, title any, domain []string) object {
	return object{
		"field": field, "type": "nominal", "title": title,
		"scale": object{"domain": domain}, "axis": object{"labelAngle": 0, "labelLimit": labelLimit, "ticks": false, "labelPadding": 7},
	}
}

// labelLimit leaves most of a phone's width to the marks.
var labelLimit = object{"expr": "clamp((containerSize()[0] || 600) * 0.3, 90, 220)"}

func colorChannel(field string, title any, domain []string) object {
	return object{
		"field": field, "type": "nominal", "title": title, "scale": object{"domain": domain},
		"legend": object{
			"orient": "bottom", "symbolOpacity": 1, "labelLimit": 140, "columnPadding": 16,
			"columns": object{"expr": fmt.Sprintf("max(2, floor(((containerSize()[0] || 600) - 70) / %d))", min(32+6*longest(domain), 170))},
		},
	}
}

// turnIfCrowded lays many or long categories down the side, where they can be read.
func (p *plot) turnIfCrowded(d *drawing, perGroup int) {
	if p.positional || p.isOrdered() || p.y2 != nil || !p.labelsAreCrowded() {
		return
	}
	turned := map[string]string{"x": "y", "y": "x", "y2": "x2", "xOffset": "yOffset"}
	for _, layer := range d.layers {
		encoding := object{}
		for name, channel := range layer["encoding"].(object) {
			if other, ok := turned[name]; ok {
				name = other
			}
			encoding[name] = channel
		}
		labels := encoding["y"].(object)
		labels["axis"], labels["title"] = labelChannel("", nil, nil)["axis"], nil
		if axis, ok := encoding["x"].(object)["axis"].(object); ok {
			axis["tickCount"] = p.ticksAcross(6)
		}
		layer["encoding"] = encoding
	}
	categories := len(p.keyLabels.order)
	d.height = max(categories*max(22, 10*perGroup+6), min(categories*36, d.height))
}

func longest(labels []string) (length int) {
	for _, label := range labels {
		length = max(length, utf8.RuneCountInString(label))
	}
	return length
}
