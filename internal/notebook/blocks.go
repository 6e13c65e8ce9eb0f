package notebook

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
)

// addBlocks writes what followed a run's answer, as it was then.
func (w *writer) addBlocks(run Run) {
	isOwnChart := func(block domain.Block) bool { return string(block.Chart) == string(run.Chart) }
	if !slices.ContainsFunc(run.Blocks, isOwnChart) {
		w.addChart(run.Chart)
	}
	for _, block := range run.Blocks {
		if block.Title != "" {
			w.add(markdown(heading(3, block.Title)))
		}
		switch {
		case block.Kind == domain.BlockText:
			w.add(markdown(formatted(block.Text, block.Figures)))
		case len(block.Tiles) > 0:
			w.add(markdown(tilesTable(block.Tiles)))
		case block.Excerpt != nil:
			w.add(markdown(excerptTable(*block.Excerpt)))
		}
		w.addChart(block.Chart)
		if block.Note != "" {
			w.add(markdown(prose(block.Note)))
		}
	}
}

func (w *writer) addChart(spec json.RawMessage) {
	if len(spec) > 0 && string(spec) != "null" {
		w.add(code("# The chart, as it was drawn then.", "Chart("+literal(string(spec))+")").folded())
	}
}

var (
	// activeMarkup leaves headings, lists and emphasis, and no link, image, element or formula.
	activeMarkup = strings.NewReplacer("&", "&amp;", "<", "&lt;", "$", "<span>$</span>", `\`, "&#92;", "[", `\[`)
	topHeading   = regexp.MustCompile(`(?m)^#{1,2} `)
)

// formatted keeps a text block's own Markdown, below the heading of its run. What came from a cell stays text.
func formatted(text string, figures []domain.Figure) string {
	var out strings.Builder
	runes, done := []rune(text), 0
	for _, figure := range figures {
		out.WriteString(activeMarkup.Replace(string(runes[done:figure.Offset])) + inline(figure.Text))
		done = figure.Offset + len([]rune(figure.Text))
	}
	out.WriteString(activeMarkup.Replace(string(runes[done:])))
	return topHeading.ReplaceAllString(out.String(), "### ")
}

func inline(text string) string { return prose(strings.Join(strings.Fields(text), " ")) }

func tableRow(cells []string) string {
	line := "|"
	for _, cell := range cells {
		line += " " + inline(cell) + " |"
	}
	return line + "\n"
}

func tilesTable(tiles []domain.Tile) string {
	var labels, figures []string
	for _, tile := range tiles {
		figure := tile.Text
		if tile.Change != nil {
			figure += " (" + tile.Change.Text + ")"
		}
		labels, figures = append(labels, tile.Label), append(figures, figure)
	}
	return tableRow(labels) + "|" + strings.Repeat(":--|", len(tiles)) + "\n" + tableRow(figures)
}

func excerptTable(excerpt domain.Excerpt) string {
	text := tableRow(excerpt.Columns) + "|"
	for _, numeric := range excerpt.Numeric {
		if numeric {
			text += "--:|"
		} else {
			text += ":--|"
		}
	}
	text += "\n"
	for _, row := range excerpt.Rows {
		text += tableRow(row)
	}
	if len(excerpt.Rows) < excerpt.RowCount {
		text += fmt.Sprintf("\nThe first %d of %d rows.", len(excerpt.Rows), excerpt.RowCount)
	}
	return text
}
