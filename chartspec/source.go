package chartspec

import (
	"slices"

	"quern/frame"
	"quern/internal/locale"
)

// source is a table with what has been learnt of it. The layouts that are tried for it share that work.
type source struct {
	table     *frame.Frame
	locale    locale.Locale
	columns   []field
	keyCounts map[[3]*coding]int
}

func newSource(table *frame.Frame, reader locale.Locale) *source {
	s := &source{table: table, locale: reader, keyCounts: map[[3]*coding]int{}}
	titles := names{}
	for i, c := range table.Columns() {
		f := field{table: table, locale: reader, index: i, Column: c, title: readableTitle(c.Name), unit: 1, coding: &coding{}}
		f.classify()
		f.title = titles.unique(f.title)
		s.columns = append(s.columns, f)
	}
	return s
}

func (s *source) rows() int { return s.table.NumRows() }

// countKeys counts the distinct combinations of three columns, any of which may be nil.
func (s *source) countKeys(x, series, facet *field) int {
	if series == nil && facet == nil || x.distinct() == s.rows() {
		return x.distinct()
	}
	var asked [3]*coding
	for i, f := range []*field{x, series, facet} {
		if f != nil {
			asked[i] = f.coding
		}
	}
	if known, ok := s.keyCounts[asked]; ok {
		return known
	}
	keys := make([]int, s.rows())
	for row := range keys {
		keys[row] = (int(x.code(row))*series.distinct()+int(series.code(row)))*facet.distinct() + int(facet.code(row))
	}
	slices.Sort(keys)
	s.keyCounts[asked] = len(slices.Compact(keys))
	return s.keyCounts[asked]
}
