package chartspec

import (
	"maps"
	"slices"
)

// forecastColumn finds a column that only tells a history from its forecast.
func (l *layout) forecastColumn() *field {
	for _, f := range l.dimensions(category) {
		isForecast := func(row int) bool { return forecastWords.MatchString(f.table.Text(row, f.index)) }
		if l.x.role <= sequence && f.distinct() == 2 && isForecast(f.firstRows[0]) != isForecast(f.firstRows[1]) {
			return f
		}
	}
	return nil
}

// forecasts are the series that are named as one, or that alone have a band and start where another ends.
func (p *plot) forecasts() map[int32]bool {
	found := map[int32]bool{}
	for code, label := range p.seriesLabels.byCode {
		if forecastWords.MatchString(label) {
			found[code] = true
		}
	}
	if len(found) == 0 && len(p.seriesLabels.order) == 2 && p.low != nil {
		for _, d := range p.data {
			if p.hasBand(d) {
				found[d.series] = true
			}
		}
		if !p.seriesFollowEachOther() {
			return nil
		}
	}
	drawn := func(forecast bool) bool {
		return slices.ContainsFunc(p.data, func(d datum) bool { return d.hasNumber && found[d.series] == forecast })
	}
	if !drawn(true) || !drawn(false) {
		return nil
	}
	return found
}

func (p *plot) hasBand(d datum) bool {
	if p.low == nil || !d.hasNumber {
		return false
	}
	_, ok := p.low.number(d.row)
	return ok
}

func (p *plot) seriesFollowEachOther() bool {
	drawn := slices.DeleteFunc(slices.Clone(p.data), func(d datum) bool { return !d.hasNumber })
	return len(drawn) <= len(groupBy(drawn, p.stackOf))+max(len(p.facetLabels.order), 1)
}

// joinForecasts starts each forecast at the last point of the history that ends before it.
func (p *plot) joinForecasts(forecasts map[int32]bool) {
	drawn := slices.DeleteFunc(slices.Clone(p.data), func(d datum) bool { return !d.hasNumber })
	panels := groupBy(drawn, p.facetOf)
	for _, panel := range slices.Sorted(maps.Keys(panels)) {
		history := slices.DeleteFunc(slices.Clone(panels[panel]), func(d datum) bool { return forecasts[d.series] })
		if len(groupBy(history, seriesOf)) != 1 {
			continue
		}
		last := slices.MaxFunc(history, byX)
		lines := groupBy(panels[panel], seriesOf)
		for _, code := range slices.Sorted(maps.Keys(lines)) {
			if forecasts[code] && slices.MinFunc(lines[code], byX).x > last.x {
				joint := last
				joint.series, joint.joins = code, true
				p.data = slices.DeleteFunc(p.data, func(d datum) bool { return p.lineOf(d) == p.lineOf(joint) && d.x <= joint.x })
				p.data = append(p.data, joint)
			}
		}
	}
}
