package grammar

import (
	"slices"

	"quern/internal/domain"
)

// StandsAlone reports whether nothing that was said earlier can bear on a question. That is so only if it and each
// earlier question are understood, and it states anew every filter and period that they had: after "revenue in Germany",
// "orders by month" may well mean Germany's.
func (v Vocabulary) StandsAlone(question string, history []domain.Exchange) bool {
	if len(history) == 0 {
		return true
	}
	p := v.parser()
	now, unread := p.read(question)
	for _, exchange := range history {
		if exchange.Status == domain.NeedsInput {
			return false
		}
		if essence(exchange.Question) == essence(question) {
			continue
		}
		earlier, err := p.read(exchange.Question)
		if err != nil || unread != nil || !now.restates(earlier) {
			return false
		}
	}
	return true
}

func (r Reading) restates(earlier Reading) bool {
	for _, was := range earlier.Filters {
		if !slices.ContainsFunc(r.Filters, func(f Filter) bool { return f.Dimension == was.Dimension && !f.Negated }) {
			return false
		}
	}
	// After "the top 5 countries", the next question may be about those five. After "by country", it may be by country.
	if earlier.Rank.Count > 0 && r.Rank.Count == 0 || len(earlier.groups()) > 0 && len(r.groups()) == 0 && !r.Why {
		return false
	}
	// "Why did it fall in March?" after a question about 2023 means that year's March.
	return earlier.Period == Period{} || r.Period != Period{} && r.Period.Month == 0
}
