package report

import "slices"

// Passage is a piece of a document in plain text, for a chat that has a layout of its own.
type Passage struct {
	Text string
	// Heading says that it begins a part, and Aligned that it is a table, which needs a font of fixed width.
	Heading, Aligned bool
}

// Passages gives a document's parts without their charts.
func (d Document) Passages() (passages []Passage) {
	for _, p := range slices.Concat(layOut(d, mailbox).Rows...) {
		passages = append(passages, Passage{Text: p.Title, Heading: true}, Passage{Text: lines(dotted("", p.Filters), p.Error)})
		for _, warning := range p.Warnings {
			passages = append(passages, Passage{Text: "Warning: " + warning})
		}
		for _, it := range p.Items {
			if it.Chart == nil {
				passages = append(passages, Passage{Text: lines(it.Title, proseText(it.Prose), tilesText(it.Tiles))},
					Passage{Text: it.Table.text(), Aligned: true}, Passage{Text: it.Note})
			}
		}
	}
	return slices.DeleteFunc(passages, func(passage Passage) bool { return passage.Text == "" })
}

// FilterLine says a document's filters in one line.
func (d Document) FilterLine() string { return dotted("", labelled(d.Filters)) }

// Lead is the first paragraph of a part's answer, without its markup.
func (p Part) Lead() string {
	prose := proseOf(p.Answer, p.Figures)
	return proseText(prose[:min(len(prose), 1)])
}
