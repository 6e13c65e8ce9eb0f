package chartspec

import (
	"slices"
	"strings"
)

// mark is a kind of chart. Each has a file named mark_*.go and a place in [catalog].
type mark struct {
	name     string
	about    string // for a model
	synonyms []string
	keys     []string // of a hint, that it draws beside x, y, title and format

	// arrange assigns the columns when a hint names the mark. Nil means [layout.arrange].
	arrange func(*layout)
	// refuses says why the mark cannot draw a layout, without quoting the table. Nil means that it draws any.
	refuses func(*layout) string
	draw    func(*layout) drawing

	summarises bool // it needs no x, and so takes the rows as they are
}

var catalog = []*mark{line, area, bar, point, heatmap, pie, histogram, box, waterfall, funnel, number}

func (m *mark) takes(key string) bool { return slices.Contains(m.keys, key) }

// markNamed understands what models write, such as "Grouped bar chart". It is nil for an unknown mark.
func markNamed(name string) *mark {
	for _, word := range words(strings.ToLower(strings.ReplaceAll(name, "-", " "))) {
		word = strings.TrimSuffix(word, "s")
		for _, m := range catalog {
			if m.name == word || slices.Contains(m.synonyms, word) {
				return m
			}
		}
	}
	return nil
}

func namesOf(marks []*mark) []string {
	var list []string
	for _, m := range marks {
		list = append(list, m.name)
	}
	return list
}
