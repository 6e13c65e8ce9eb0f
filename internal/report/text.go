package report

import (
	"slices"
	"strings"
	"text/tabwriter"
)

// Text writes a document as plain text, without its charts.
func (d Document) Text() string {
	laidOut := layOut(d, mailbox)
	sections := []string{lines(laidOut.Title, laidOut.Description, dotted(laidOut.Made, laidOut.Filters), laidOut.Link), laidOut.Note}
	for _, p := range slices.Concat(laidOut.Rows...) {
		sections = append(sections, p.text()...)
	}
	return joined("\n\n", append(sections, laidOut.Footer)) + "\n"
}

func (p panel) text() (sections []string) {
	sections = append(sections, lines(p.Title, strings.Repeat("-", min(len([]rune(p.Title)), 60)), dotted("", p.Filters)))
	if p.Error != "" {
		sections = append(sections, "This part failed. "+p.Error)
	}
	for i, it := range p.Items {
		if it.Chart == nil {
			sections = append(sections, lines(it.Title, proseText(it.Prose), tilesText(it.Tiles), it.Table.text(), it.Note))
		}
		if i == 0 {
			for _, warning := range p.Warnings {
				sections = append(sections, "Warning: "+warning)
			}
		}
	}
	return sections
}

func proseText(prose []paragraph) string {
	var written []string
	for _, p := range prose {
		written = append(written, strings.Repeat("  ", max(0, p.Depth-1))+joined(" ", []string{p.Marker, p.plain()}))
	}
	return lines(written...)
}

func tilesText(rows [][]tile) string {
	var written []string
	for _, t := range slices.Concat(rows...) {
		line := t.Label + ": " + t.Text
		if t.Before != "" {
			line += " (" + joined(" ", []string{t.Change, t.Before}) + ")"
		}
		written = append(written, line)
	}
	return lines(written...)
}

// text gives each row one line, whatever its cells hold.
func (l *listing) text() string {
	if l == nil {
		return ""
	}
	header := make([]string, len(l.Columns))
	for i, c := range l.Columns {
		header[i] = c.Title
	}
	var out strings.Builder
	aligned := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{header}, l.Rows...) {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = clip(strings.Join(strings.Fields(cell), " "), 40)
		}
		_, _ = aligned.Write([]byte(strings.Join(cells, "\t") + "\n")) // A strings.Builder takes everything.
	}
	_ = aligned.Flush()
	return strings.TrimRight(out.String(), "\n")
}

func dotted(first string, filters []Filter) string {
	pieces := []string{first}
	for _, filter := range filters {
		pieces = append(pieces, filter.Name+": "+filter.Value)
	}
	return joined(" · ", pieces)
}

func lines(texts ...string) string { return joined("\n", texts) }

// joined leaves out the texts that are empty.
func joined(separator string, texts []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), separator)
}
