package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"quern/frame"
	"quern/internal/causes"
	"quern/internal/charting"
	"quern/internal/delivery"
	"quern/internal/domain"
	"quern/internal/locale"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/internal/report"
	"quern/internal/store"
	"quern/internal/unusual"
)

// watching says how a metric is watched by the day, the week or the month.
type watching struct {
	// from and until are the ends of its history, which leaves out the period under way.
	from, until string
	// season is the periods after which it may repeat, and drawn those that a chart shows.
	season, drawn int
	// compare is what a change is explained against, and named the format of a period's name.
	compare, named string
}

var watchings = map[period.Grain]watching{
	period.Day:   {from: "today-154d", until: "today", season: 7, drawn: 42, compare: period.PreviousWeek, named: "on %A, %-d %B"},
	period.Week:  {from: "week_start-164w", until: "week_start", season: 52, drawn: 26, compare: period.PreviousPeriod, named: "in the week of %-d %B"},
	period.Month: {from: "month_start-72m", until: "month_start", season: 12, drawn: 24, compare: period.PreviousPeriod, named: "in %B %Y"},
}

func historyOf(watched store.WatchedMetric) domain.PlanStep {
	how := watchings[period.Grain(watched.Period)]
	return domain.PlanStep{Name: "history", Kind: domain.KindMetrics, Query: &domain.Query{
		Metrics: []string{watched.Metric}, By: []string{watched.Period}, Where: watched.Where, From: how.from, Until: how.until,
	}}
}

func (s *Service) checkWatched(ctx context.Context, caller Caller, wanted store.ScheduleDefinition) error {
	watched := wanted.Unusual
	watched.Period = cmp.Or(watched.Period, string(period.Day))
	if _, known := watchings[period.Grain(watched.Period)]; !known {
		return invalid(`The "period" of a metric's alert is day, week or month.`)
	}
	if len(wanted.Params) > 0 {
		return invalid(`A metric's alert takes no "params". Filter it with "where".`)
	}
	source, err := s.source(ctx, caller, Analyst, watched.Source)
	if err != nil {
		return err
	}
	return checkQuery(historyOf(*watched), source, func(string) bool { return false })
}

// history is a metric's whole periods, up to the last.
type history struct {
	metric  domain.Metric
	grain   period.Grain
	starts  []time.Time
	values  []float64
	verdict unusual.Verdict
}

// watchMetric judges a metric's last whole period. What it sends has a chart of the usual range, and the explanation of the change.
func (s *Service) watchMetric(ctx context.Context, owner Caller, attempt store.Attempt) (finding, error) {
	watched := *attempt.Schedule.Definition.Unusual
	run, part, err := s.runOn(ctx, owner, watched.Source, "History of "+watched.Metric, domain.Plan{Steps: []domain.PlanStep{historyOf(watched)}})
	if err := cmp.Or(err, checkWhole(report.New("", "", part))); err != nil {
		return finding{}, err
	}
	past, err := s.readHistory(ctx, owner, run, period.Grain(watched.Period))
	if err != nil {
		return finding{}, err
	}
	past.verdict, err = unusual.Judge(unusual.Series{Values: past.values, Season: watchings[past.grain].season})
	if errors.Is(err, unusual.ErrTooLittle) {
		return finding{}, delivery.Permanent("Metric %q needs a value for the last whole %s, and at least %d in all, for anything to be called unusual.",
			watched.Metric, past.grain, unusual.MinValues)
	}
	found := finding{checked: true, state: [...]string{"low", "", "high"}[past.verdict.Direction+1]}
	headline, figures := past.words(watched, run.Locale)
	found.detail = headline + ": " + figures
	if !isNews(attempt, found.state) {
		return found, nil
	}
	if found.state != "" {
		found.alert = headline
	}
	part.Title, part.Answer, part.Tables = "Against its trend and season", sentence(figures), nil
	if part.Blocks, err = past.chart(run.Locale); err != nil {
		return found, err
	}
	why, err := s.explainLast(ctx, owner, watched, past)
	found.document = new(report.New(headline, "", part, why))
	found.document.Link = s.link("metrics", watched.Source, past.metric.Name)
	return found, err
}

func (s *Service) runOn(ctx context.Context, owner Caller, source, title string, plan domain.Plan) (store.Run, report.Part, error) {
	submission, err := s.prepare(ctx, owner, store.Request{Title: title, Plan: &plan, Source: source}, "", origin{})
	if err != nil {
		return store.Run{}, report.Part{}, err
	}
	return s.runScheduled(ctx, owner, submission)
}

// explainLast may give a part that failed. The alert goes out all the same, and says so.
func (s *Service) explainLast(ctx context.Context, owner Caller, watched store.WatchedMetric, past history) (report.Part, error) {
	last := past.starts[len(past.starts)-1]
	_, part, err := s.runOn(ctx, owner, watched.Source, "What changed", causes.Report(past.metric, domain.Query{
		Where: watched.Where, From: last.Format(time.DateOnly), Until: past.grain.Span().Add(last).Format(time.DateOnly),
		Compare: watchings[past.grain].compare,
	}))
	return part, err
}

// readHistory gives every period from the first that has rows, as a day on which nothing arrived is the one to hear of.
func (s *Service) readHistory(ctx context.Context, owner Caller, run store.Run, grain period.Grain) (history, error) {
	step := run.Steps[0]
	_, stored, err := s.openResult(ctx, owner, run.ID, step.ID)
	if err != nil {
		return history{}, err
	}
	table, err := stored.Frame()
	if err != nil {
		return history{}, fmt.Errorf("read the metric's history: %w", err)
	}
	if table.Truncated() {
		return history{}, delivery.Permanent("The metric's history has more rows than the service plan allows (max_rows).")
	}
	defined := step.Definitions.Metrics
	asked := slices.IndexFunc(defined, func(metric domain.Metric) bool { return strings.EqualFold(metric.Name, table.Columns()[1].Name) })
	past, absent := history{metric: defined[max(asked, 0)], grain: grain}, math.NaN()
	if metrics.IsTotal(defined, past.metric.Name) {
		absent = 0
	}
	calendar := s.calendarOf(ctx, run)
	known, underWay := map[int64]float64{}, calendar.Start(grain, calendar.Today)
	first := underWay
	for row := range table.NumRows() {
		start, dated := table.Time(row, 0)
		if value, has := table.Float(row, 1); dated && has && !math.IsInf(value, 0) {
			known[start.Unix()] = value
			first = time.Unix(min(first.Unix(), start.Unix()), 0).UTC()
		}
	}
	for start := first; start.Before(underWay); start = grain.Span().Add(start) {
		value, has := known[start.Unix()]
		if !has {
			value = absent
		}
		past.starts, past.values = append(past.starts, start), append(past.values, value)
	}
	return past, nil
}

// words gives, for example, "Revenue was unusually low on Monday, 4 May" and its figures.
func (h history) words(watched store.WatchedMetric, tag string) (headline, figures string) {
	reader, _ := locale.Parse(tag) // The run has checked it.
	number := func(value float64) string {
		exact := new(big.Rat).SetFloat64(value)
		if format, err := locale.ParseFormat(h.metric.Format); err == nil && h.metric.Format != "" {
			return reader.Number(exact, format)
		}
		return reader.Readable(exact)
	}
	subject := strings.TrimSuffix(sentence(h.label()), ".")
	for i, filter := range watched.Where {
		subject += fmt.Sprintf(" %s %s %s", []string{"where", "and"}[min(i, 1)], filter.Field, filter.Op)
		if filter.Value != nil {
			subject += fmt.Sprint(" ", filter.Value)
		}
	}
	last := len(h.values) - 1
	band, how := h.verdict.Bands[last], [...]string{"unusually low", "as usual", "unusually high"}[h.verdict.Direction+1]
	return fmt.Sprintf("%s was %s %s", subject, how, locale.Locale{}.Time(h.starts[last], watchings[h.grain].named)),
		fmt.Sprintf("it came to %s, where about %s was expected and anything from %s to %s would have been usual.",
			number(h.values[last]), number(band.Expected), number(band.Low), number(band.High))
}

func (h history) label() string { return strings.ReplaceAll(h.metric.Name, "_", " ") }

func (h history) chart(tag string) ([]domain.Block, error) {
	cell := func(value float64) any {
		if math.IsNaN(value) {
			return nil
		}
		return value
	}
	var rows [][]any
	for i := max(0, len(h.values)-watchings[h.grain].drawn); i < len(h.values); i++ {
		rows = append(rows, []any{h.starts[i], cell(h.values[i]), cell(h.verdict.Bands[i].Low), cell(h.verdict.Bands[i].High)})
	}
	hint := domain.ChartHint{
		Mark: "line", X: string(h.grain), Y: h.metric.Name, Low: "usual from", High: "usual to", Format: h.metric.Format,
		Title: "The band is the usual range",
	}
	table, err := frame.New([]frame.Column{
		{Name: hint.X, Type: frame.Date}, {Name: hint.Y, Type: frame.Float}, {Name: hint.Low, Type: frame.Float}, {Name: hint.High, Type: frame.Float},
	}, rows)
	if err != nil {
		return nil, fmt.Errorf("list the metric's history: %w", err)
	}
	drawn, err := charting.Draw(table, hint, tag)
	if err != nil {
		return nil, fmt.Errorf("chart the metric's history: %w", err)
	}
	return []domain.Block{{Kind: domain.BlockChart, Chart: drawn.Spec, Note: drawn.Note}}, nil
}
