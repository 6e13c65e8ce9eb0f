package direct

import (
	"context"
	"slices"

	"quern/internal/domain"
	"quern/internal/grammar"
)

// Completions are the ways to go on with a question.
type Completions struct {
	Items []grammar.Completion `json:"items"`
	// WithoutModel says that the words typed so far need no model. The data or a conversation may yet raise a doubt.
	WithoutModel bool `json:"without_model"`
}

// Complete suggests how to go on with a question, from what the source's role may read. Without withValues, nothing in
// the result depends on a stored value.
func Complete(ctx context.Context, source Source, typed string, withValues bool) (Completions, error) {
	r, catalog, err := openDefinitions(ctx, source)
	if err != nil {
		return Completions{}, err
	}
	if withValues && r.model != nil {
		r.listValues(ctx, catalog)
	}
	_, isVerified := grammar.Verified(source.Knowledge.Verified, typed)
	reading, err := r.vocabulary.Read(typed)
	return Completions{Items: r.readable().Complete(typed, r.canAnswer), WithoutModel: isVerified || err == nil && r.canAnswer(reading)}, nil
}

// Help says what can be asked of a source without a model. It is empty if nothing can, and quotes no stored value.
func Help(ctx context.Context, source Source) string {
	r, _, err := openDefinitions(ctx, source)
	if err != nil {
		return ""
	}
	return r.readable().Help(r.canAnswer)
}

func (r *reader) canAnswer(reading grammar.Reading) bool {
	if reading.Period.Month != 0 {
		reading = reading.InYear(r.vocabulary.Calendar.Today.Year())
	}
	caveat, err := r.checkDefinitions(reading)
	return reading.Caveat+caveat == "" && err == nil
}

// readable is the vocabulary without the definitions that the role cannot use.
func (r *reader) readable() grammar.Vocabulary {
	v := r.vocabulary
	if r.model == nil {
		return v
	}
	v.Knowledge.Metrics = slices.DeleteFunc(slices.Clone(v.Knowledge.Metrics), func(m domain.Metric) bool {
		_, err := r.model.MetricTrial(m.Name, v.Calendar)
		return domain.IsCompiled(m) && err != nil
	})
	v.Knowledge.Dimensions = slices.DeleteFunc(slices.Clone(v.Knowledge.Dimensions), func(d domain.Dimension) bool {
		_, err := r.model.DimensionTrial(d)
		return err != nil
	})
	return v
}
