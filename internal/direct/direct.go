// Package direct decides whether a question can be answered with no model, and gives the plan if so. The grammar reads
// the words; this package brings it the source's values, and tests the reading against the definitions and the data.
package direct

import (
	"context"
	"errors"
	"strings"
	"time"

	"quern/fault"
	"quern/internal/causes"
	"quern/internal/domain"
	"quern/internal/grammar"
	"quern/internal/metrics"
	"quern/internal/period"
	"quern/sqlstep"
)

// Source is what a question is about, as one caller sees it.
type Source struct {
	Name      string
	DB        *sqlstep.Source
	Role      string
	Private   bool // no stored value may enter a plan or a question, as a model may see both
	Knowledge domain.Knowledge
	// QueryTimeout shortens the time that a query may take which only serves to read a question. It may be zero.
	QueryTimeout time.Duration
}

// Match is a question's plan.
type Match struct {
	Plan       domain.Plan
	By         string // one of the values of domain.Outcome.WithoutModel
	WrittenFor domain.WrittenFor
	// Unworded says that Plan has no answer of its own. WordTable gives one, once its table is known.
	Unworded bool
	// Caveat is set if a model would do better. It tells the analyst what to allow for where there is none.
	Caveat string
}

const readAlone = "The question was read on its own. Nothing that was asked earlier narrows it."

// Find gives a question's plan. Its error says why the question needs a model, and quotes no stored value. It is a
// *fault.Error if the source could not be reached.
func Find(ctx context.Context, source Source, question string, history []domain.Exchange) (Match, error) {
	if pair, found := grammar.Verified(source.Knowledge.Verified, question); found {
		return verified(ctx, source, pair, history)
	}
	if !grammar.NamesMetric(source.Knowledge, question) {
		return Match{}, errors.New("it is not a plain question about a metric")
	}
	r, err := open(ctx, source)
	if err != nil {
		return Match{}, err
	}
	reading, err := r.read(ctx, question)
	if err != nil {
		return Match{}, err
	}
	caveat, err := r.check(ctx, reading)
	if err != nil {
		return Match{}, err
	}
	match := Match{By: domain.ByMetrics, Caveat: strings.TrimSpace(reading.Caveat + " " + caveat)}
	if !r.vocabulary.StandsAlone(question, history) {
		match.Caveat = strings.TrimSpace(readAlone + " " + match.Caveat)
	}
	if reading.Why {
		match.Plan = causes.Report(reading.Metrics[0], reading.Query())
	} else {
		match.Plan = reading.Plan()
	}
	return match, nil
}

func verified(ctx context.Context, source Source, pair domain.VerifiedPair, history []domain.Exchange) (Match, error) {
	plan, err := domain.VerifiedPlan(pair, source.Name)
	if err != nil {
		return Match{}, err
	}
	match := Match{Plan: plan, By: domain.ByVerified, Unworded: pair.Plan == nil || plan.Answer == ""}
	if pair.WrittenFor != nil {
		match.WrittenFor = *pair.WrittenFor
	}
	if len(history) == 0 {
		return match, nil
	}
	r, err := open(ctx, source)
	if err == nil && !r.vocabulary.StandsAlone(pair.Question, history) {
		match.Caveat = readAlone
	}
	return match, err
}

// FindReady gives the plan that was written ahead for this very question.
func FindReady(ready []domain.VerifiedPair, question string) (match Match, found bool) {
	pair, found := grammar.Verified(ready, question)
	if !found || pair.Plan == nil {
		return Match{}, false
	}
	plan, err := domain.Normalize(*pair.Plan)
	return Match{Plan: plan, By: domain.ByReadyPlan}, err == nil
}

// WordTable gives an Unworded plan its answer and its chart. columns and rows are those of the named step's table.
func WordTable(plan domain.Plan, step string, columns []string, rows int) domain.Plan {
	plan.Answer = grammar.TableWords(step, columns)
	if plan.Chart == nil && len(plan.Show) == 0 && rows > 1 && len(columns) > 1 {
		plan.Chart = &domain.ChartHint{Step: step}
	}
	return plan
}

// reader is a source with its definitions and values at hand.
type reader struct {
	Source
	model      *metrics.Model // nil if the source has no compiled metric
	vocabulary grammar.Vocabulary
	lists      map[string]valueList // by dimension, of those that the role may read
}

func open(ctx context.Context, source Source) (*reader, error) {
	r, catalog, err := openDefinitions(ctx, source)
	if err == nil && r.model != nil {
		r.listValues(ctx, catalog)
	}
	return r, err
}

// openDefinitions gives a reader that knows no stored value.
func openDefinitions(ctx context.Context, source Source) (*reader, *sqlstep.Catalog, error) {
	r := &reader{Source: source, vocabulary: grammar.Vocabulary{Knowledge: source.Knowledge, Verbatim: source.Private}}
	if !grammar.HasMetrics(source.Knowledge) {
		return r, nil, nil
	}
	if source.DB == nil {
		return nil, nil, fault.New(fault.SourceUnavailable, "source %q cannot be opened", source.Name)
	}
	model, catalog, err := metrics.Open(ctx, source.DB, source.Role, source.Knowledge)
	if err != nil {
		return nil, nil, fault.From(err, fault.SourceUnavailable)
	}
	zone, err := r.zone(ctx)
	if err != nil {
		return nil, nil, fault.From(err, fault.SourceUnavailable)
	}
	r.model = model
	r.vocabulary.Calendar = period.At(time.Now(), zone, source.Knowledge.FiscalYearStart)
	return r, catalog, nil
}

func (r *reader) zone(ctx context.Context) (*time.Location, error) {
	if name := r.Knowledge.TimeZone; name != "" {
		return domain.LoadZone(name)
	}
	return r.DB.TimeZone(ctx, r.Role)
}

// Plural is a group's name as a ranking says it.
func Plural(name string) string { return grammar.Plural(name) }
