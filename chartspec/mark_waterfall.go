package chartspec

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

var waterfall = &mark{
	name: "waterfall", about: "changes in y that add up", synonyms: []string{"bridge"},
	arrange: (*layout).arrangeParts,
	refuses: func(l *layout) string {
		if l.rows() > maxSteps {
			return fmt.Sprintf("A waterfall needs at most %d rows.", maxSteps)
		}
		return l.refuseParts("A waterfall", true)
	},
	draw: drawWaterfall,
}

const (
	rise     = "Increase"
	fall     = "Decrease"
	subtotal = "Total"
)

var (
	totalLabel   = regexp.MustCompile(`(?i)^((sub|grand )?total|(ending|end|closing|final)( \w+)?|after|gesamt|summe)$`)
	balanceLabel = regexp.MustCompile(`(?i)\b(total|net|gross|profit|income|balance|result|ebitda?|start(ing)?|begin(ning)?|opening|before|(19|20)\d\d)\b`)
)

// stage is one bar of a waterfall.
type stage struct {
	label, kind, text string
	from, to          float64
}

// stages runs the total along the rows. A row that restates it stands on the axis, and is not added again.
func (p *plot) stages() []stage {
	var stages []stage
	running, amount := 0.0, p.measures[0]
	for i, d := range p.data {
		s := stage{label: p.keyLabels.byCode[d.key], kind: rise, text: amount.label(d.row), from: running, to: running + d.y}
		matches := math.Abs(d.y-running) <= 1e-3*math.Abs(running) && running != 0
		isText := p.x.role >= category
		restates := totalLabel.MatchString(s.label) || matches && i > 1 && (balanceLabel.MatchString(s.label) || i > 2 && i == len(p.data)-1)
		switch {
		case isText && i == 0 && balanceLabel.MatchString(s.label):
			s.kind = subtotal
		case isText && i > 0 && d.hasNumber && restates:
			if !matches && d.y != running {
				p.note("The changes before “%s” add up to %s.", s.label, amount.amountLabel(running))
			}
			s.kind, s.from, s.to = subtotal, 0, d.y
		case d.y < 0:
			s.kind = fall
		}
		stages, running = append(stages, s), s.to
	}
	if stages[len(stages)-1].kind == subtotal {
		return stages
	}
	taken := names{}
	for _, s := range stages {
		taken.unique(s.label)
	}
	return append(stages, stage{label: taken.unique(subtotal), kind: subtotal, text: amount.amountLabel(running), to: running})
}

func drawWaterfall(l *layout) drawing {
	l.series = nil
	p := l.newPlot(false)
	p.name()
	slices.SortStableFunc(p.data, byX)
	stages, d, amount := p.stages(), p.emptyDrawing(), p.measures[0]
	p.keyLabels.order = nil
	largest := 0.0
	for i, s := range stages {
		record := p.stageRecord(s)
		if i+1 < len(stages) {
			record["next"] = stages[i+1].label
		}
		d.values, p.keyLabels.order, largest = append(d.values, record), append(p.keyLabels.order, s.label), max(largest, math.Abs(s.to))
	}
	encode := func(field string, others object) object {
		others["x"], others["y"] = p.stagesAcross(), amountChannel(field, amount, largest, true)
		return others
	}
	bars := encode("y", object{
		"y2": object{"field": "from"}, "color": colorChannel("series", nil, []string{rise, fall, subtotal}),
		"tooltip": []object{tooltipLine("x", p.x.title), tooltipLine("text", amount.title), tooltipLine("running", "Running total")},
	})
	p.spaceBands(bars)
	// A narrow chart has short figures over its bars, and a narrower one none.
	fits := func(field string) string {
		var texts []string
		for _, record := range d.values {
			texts = append(texts, record[field].(string))
		}
		return fmt.Sprintf("width >= %d", 6*longest(texts)*len(stages))
	}
	figures := object{
		"type": "text", "dy": -8, "fontSize": object{"expr": fits("text") + " ? 11 : 10"},
		"text": object{"expr": fits("text") + " ? datum.text : " + fits("short") + " ? datum.short : ''"},
	}
	d.layers = []object{
		filtered("isValid(datum.next)", newLayer(object{"type": "rule", "opacity": 0.35}, encode("y", object{"x2": object{"field": "next"}}))),
		newLayer(object{"type": "bar"}, bars),
		newLayer(figures, encode("top", object{})),
	}
	return d
}

// stagesAcross gives each part of a long label, such as "country: Spain, channel: web", a line of its own.
func (p *plot) stagesAcross() object {
	channel := p.xChannel()
	if p.isOrdered() {
		return channel
	}
	channel["title"] = nil
	if !p.labelsAreCrowded() {
		return channel
	}
	var widest []string
	for _, label := range p.keyLabels.order {
		widest = append(widest, slices.MaxFunc(strings.Split(label, ", "), func(a, b string) int { return len(a) - len(b) }))
	}
	axis := p.slantedIfNarrow(widest)
	axis["labelExpr"], axis["labelLimit"] = "split(datum.label, ', ')", 160
	channel["axis"] = axis
	return channel
}

func (p *plot) stageRecord(s stage) object {
	amount := p.measures[0]
	text, short := s.text, p.shortNumber(s.to-s.from)
	if amount.format != nil && amount.format.Percent() || len(text) < len(short) || text == missingLabel {
		short = text
	}
	if s.kind == rise && s.to > s.from {
		text, short = "+"+strings.TrimPrefix(text, "+"), "+"+strings.TrimPrefix(short, "+")
	}
	return object{
		"x": s.label, "series": s.kind, "y": s.to, "from": s.from, "top": max(s.from, s.to),
		"text": text, "short": short, "running": amount.amountLabel(s.to),
	}
}
