package importer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"quern/internal/domain"
)

// definition is a metric, and what those that rest on it must know.
type definition struct {
	domain.Metric
	differences []string // from dbt, that can change a number
	mayBeWhole  bool
	testsTime   bool // a filter of it does
	isBalance   bool
	hasWindow   bool
}

func (d *definition) differs(differences ...string) {
	d.differences = union(d.differences, differences)
}

func (d *definition) restsOn(part definition) {
	d.differs(part.differences...)
	d.testsTime, d.isBalance, d.hasWindow = d.testsTime || part.testsTime, d.isBalance || part.isBalance, d.hasWindow || part.hasWindow
}

// outcome is what came of one of dbt's metrics.
type outcome struct {
	definition
	err error
}

var errCircular = errors.New("it leads back to itself")

func (p *project) readMetrics() {
	var names []string
	for _, metric := range p.metrics {
		switch key := strings.ToLower(metric.Name); {
		case checkName(metric.Name) != nil:
			p.skip(Metric, metric.Name, checkName(metric.Name))
		case p.byName[key] != nil:
			p.skip(Metric, metric.Name, errDefinedTwice)
		default:
			p.claim(metric.Name)
			p.byName[key], names = metric, append(names, key)
		}
	}
	for _, name := range names {
		p.importMetric(p.byName[name])
	}
	for _, name := range slices.Sorted(maps.Keys(p.measures)) {
		if !p.measures[name].isUsed {
			p.skip(Measure, name, errors.New("no metric that could be imported uses it"))
		}
	}
}

// importMetric adds a metric once, after those that it rests on.
func (p *project) importMetric(source *dbtMetric) *outcome {
	if known := p.outcomes[source.Name]; known != nil {
		return known
	}
	result := &outcome{err: errCircular}
	p.outcomes[source.Name] = result
	b := &builder{project: p}
	defined, err := b.define(source.Name, source, nil)
	if *result = (outcome{defined, err}); err != nil {
		p.skip(Metric, source.Name, err)
		return result
	}
	metric := defined.Metric
	metric.Description, metric.Synonyms, metric.Hidden = strings.TrimSpace(source.Description), synonyms(source.Name, source.Label), source.Params.IsPrivate
	// The description goes with every answer that uses the metric, long after the notes are forgotten.
	for _, difference := range defined.differences {
		p.note(Metric, source.Name, difference)
		metric.Description = paragraph(metric.Description, sentence(difference))
	}
	if b.fillsPeriods {
		p.note(Metric, source.Name, "a period with no rows is left out of a result; dbt lists it")
	}
	p.Knowledge.Metrics = append(append(p.Knowledge.Metrics, b.helpers...), metric)
	return result
}

// builder defines one of dbt's metrics, with the hidden metrics that its formula needs.
type builder struct {
	*project
	helpers      []domain.Metric
	defined      int
	fillsPeriods bool
}

// maxHelpers bounds filtered formulas of formulas, which can double at each level.
const maxHelpers = 100

// define takes the filters that the metrics around this one pass down.
func (b *builder) define(name string, source *dbtMetric, around []filter) (defined definition, err error) {
	if b.defined++; b.defined > maxHelpers {
		return defined, fmt.Errorf("it has more than %d filtered parts", maxHelpers)
	}
	filters, params := slices.Concat(source.Filter.list(), around), source.Params
	switch source.Type {
	case "simple":
		var fill filling
		if defined, fill, err = b.aggregate(source, filters); err == nil {
			defined = b.filled(name, defined, fill)
		}
	case "ratio":
		params.Numerator.Alias, params.Denominator.Alias = "numerator", "denominator"
		defined, err = b.derived(name, "CAST(numerator AS double) / denominator", []metricInput{params.Numerator, params.Denominator}, filters)
	case "derived":
		defined, err = b.derived(name, string(params.Expr), params.Metrics, filters)
	case "cumulative":
		defined, err = b.cumulative(name, source, moved(filters))
	case "conversion":
		err = errors.New("a conversion metric pairs events within a window of time, which a metric here cannot do")
	default:
		err = fmt.Errorf("its type %.40q is none of simple, ratio, derived and cumulative, which dbt has had since 1.6", source.Type)
	}
	defined.Name = name
	return defined, err
}

// hide keeps a definition as a hidden metric, and gives a formula that stands for it.
func (b *builder) hide(name string, part definition) definition {
	part.Name, part.Hidden = name, true
	b.helpers = append(b.helpers, part.Metric)
	part.Metric = domain.Metric{Formula: name}
	return part
}

func (b *builder) filled(name string, defined definition, fill filling) definition {
	b.fillsPeriods = b.fillsPeriods || fill.Periods
	if fill.NullsWith == "" {
		return defined
	}
	defined = b.hide(b.freeName(name+"_or_null"), defined)
	defined.Formula, defined.KeepNulls = fmt.Sprintf("coalesce(%s, %s)", defined.Formula, fill.NullsWith), true
	return defined
}

// input gives a formula that is one name. Filters are taken down to the rows, as each part finds their fields in its own way.
func (b *builder) input(owner string, input metricInput, around []filter) (part definition, err error) {
	source := b.byName[strings.ToLower(input.Name)]
	switch {
	case source == nil:
		return part, fmt.Errorf("it rests on %.80q, which was skipped or is not in the manifest", input.Name)
	case input.OffsetToGrain != "":
		return part, fmt.Errorf("it takes %s at the start of the %.20s (offset_to_grain), and an offset can only be a length of time", input.Name, input.OffsetToGrain)
	}
	plain := b.importMetric(source)
	if errors.Is(plain.err, errCircular) {
		return part, errCircular
	} else if plain.err != nil {
		return part, errRestsOn(source.Name)
	}
	part = plain.definition
	part.Metric = domain.Metric{Formula: source.Name}
	wanted := owner + "_" + cmp.Or(input.Alias, input.Name)
	if filters := slices.Concat(input.Filter.list(), around); len(filters) > 0 {
		if input.Offset != nil {
			filters = moved(filters)
		}
		name := b.freeName(wanted)
		if part, err = b.define(name, source, filters); err != nil {
			return part, err
		}
		part = b.hide(name, part)
	}
	if input.Offset == nil {
		return part, nil
	}
	if part.Offset, err = input.Offset.text(); err != nil {
		return part, err
	}
	if isInMonths(part.Offset) {
		part.differs("by day, by week or by a period longer than its offset, each earlier day counts once; " +
			"dbt matches dates, which repeats or drops those at a month's end")
	}
	return b.hide(b.freeName(wanted), part), nil
}

func isInMonths(span string) bool {
	return !strings.Contains(span, "day") && !strings.Contains(span, "week")
}

func (s dbtSpan) text() (string, error) {
	unit := strings.TrimSuffix(strings.ToLower(s.Granularity), "s")
	switch {
	case !slices.Contains(calendarGrains, unit) || s.Count < 1:
		return "", fmt.Errorf("it has a window or an offset of %d %.40s, and those can be days, weeks, months, quarters or years", s.Count, s.Granularity)
	case s.Count == 1:
		return "1 " + unit, nil
	}
	return fmt.Sprintf("%d %ss", s.Count, unit), nil
}

func (b *builder) derived(name, expr string, inputs []metricInput, filters []filter) (defined definition, err error) {
	terms := map[string]term{}
	whole, dividesWholes, err := b.readFormula(expr, func(used string) (term, error) {
		if known, isKnown := terms[strings.ToLower(used)]; isKnown {
			return known, nil
		}
		at := slices.IndexFunc(inputs, func(input metricInput) bool { return strings.EqualFold(cmp.Or(input.Alias, input.Name), used) })
		if at < 0 {
			return term{}, fmt.Errorf("its expression names %.80s, which is not among its metrics", used)
		}
		part, err := b.input(name, inputs[at], filters)
		defined.restsOn(part)
		terms[strings.ToLower(used)] = term{part.Formula, part.mayBeWhole}
		return terms[strings.ToLower(used)], err
	})
	defined.Formula, defined.KeepNulls, defined.mayBeWhole = whole.text, true, whole.mayBeWhole
	if dividesWholes && b.roundsDivision() {
		defined.differs("its division is exact; in dbt it drops the fraction if both sides are whole numbers")
	}
	return defined, err
}

func (b *builder) cumulative(name string, source *dbtMetric, filters []filter) (defined definition, err error) {
	params := source.Params.Cumulative
	var fill filling
	if params.Metric != nil {
		defined, err = b.input(name, *params.Metric, filters)
	} else {
		defined, fill, err = b.aggregate(source, filters)
	}
	switch {
	case err != nil:
		return defined, err
	case defined.testsTime:
		return defined, errMovedTime
	case defined.isBalance || defined.hasWindow:
		return defined, errors.New("it accumulates a balance or another cumulative metric")
	case params.PeriodAgg == "average":
		return defined, errors.New("it averages its days over a period (period_agg), and a window gives the value at a period's end")
	case params.PeriodAgg != "last":
		defined.differs("for a week or longer it is the value at the period's end; dbt gives that of the first day unless period_agg is last")
	}
	defined.Window, defined.hasWindow = "all", true
	if span := cmp.Or(params.Window, source.Params.Window); span != nil {
		if defined.Window, err = span.text(); err != nil {
			return defined, err
		}
		if isInMonths(defined.Window) {
			defined.differs("up to a month's last day its window is whole months; dbt's reaches back to the same date, which can add up to three days")
		}
	} else if grain := strings.ToLower(cmp.Or(params.ToDate, source.Params.ToDate)); grain != "" {
		if !slices.Contains(calendarGrains, grain) {
			return defined, fmt.Errorf("it starts anew each %.40s, and a window can do so each day, week, month, quarter or year", grain)
		}
		defined.Window = grain + " to date"
	}
	return b.filled(name, defined, fill), nil
}
