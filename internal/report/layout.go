package report

import (
	"cmp"
	"slices"
	"time"

	"quern/internal/domain"
)

// medium is what a document is laid out for.
type medium struct {
	// width is that of a whole row, in CSS pixels. gutter lies between two panels, and padding within each side of one.
	width, gutter, padding int
	// narrowest is the least width, in twelfths, of a panel that has a chart or a table.
	narrowest int
	// rows and columns are the most that a table lists.
	rows, columns int
	// charts is the format that charts are drawn in.
	charts Format
}

var (
	screen  = medium{width: 1120, gutter: 16, padding: 20, narrowest: 4, rows: 100, columns: 50, charts: SVG}
	paper   = medium{width: 720, gutter: 28, narrowest: 5, rows: 100, columns: 12, charts: SVG}
	mailbox = medium{width: 640, padding: 20, narrowest: FullWidth, rows: 15, columns: 7, charts: PNG}
)

// sheet is a document with all its words chosen and its parts placed. The templates only set it.
type sheet struct {
	Title       string    `json:"title"`
	Description string    `json:"description"`
	Note        string    `json:"note"`
	Footer      string    `json:"footer"`
	Link        string    `json:"link"`
	Made        string    `json:"made"`
	Language    string    `json:"language"`
	Filters     []Filter  `json:"filters"`
	Rows        [][]panel `json:"rows"`

	drawings []*drawing
}

type panel struct {
	Title    string   `json:"title"`
	Width    int      `json:"width"`
	Filters  []Filter `json:"filters"`
	Error    string   `json:"error"`
	Stamp    string   `json:"stamp"`
	Items    []item   `json:"items"`
	Warnings []string `json:"warnings"`
}

// item has one of Prose, Tiles, Chart and Table, or only a Note.
type item struct {
	Title string      `json:"title,omitempty"`
	Prose []paragraph `json:"prose,omitempty"`
	Tiles [][]tile    `json:"tiles,omitempty"` // in rows
	Chart *drawing    `json:"chart,omitempty"`
	Table *listing    `json:"table,omitempty"`
	Note  string      `json:"note,omitempty"`
}

func layOut(document Document, on medium) sheet {
	var calendar Part // The first part that ran gives the document its locale and zone.
	if at := slices.IndexFunc(document.Parts, func(part Part) bool { return part.Locale+part.TimeZone != "" }); at >= 0 {
		calendar = document.Parts[at]
	}
	s := sheet{
		Title: document.Title, Description: document.Description, Note: document.Note, Footer: document.Footer, Link: document.Link,
		Made: calendar.moment(document.MadeAt), Language: localeOf(calendar.Locale).String(), Filters: labelled(document.Filters), Rows: [][]panel{},
	}
	for _, parts := range on.pack(document.Parts) {
		var row []panel
		for _, part := range parts {
			pixels := (on.width+on.gutter)*part.Width/FullWidth - on.gutter - 2*on.padding
			row = append(row, s.panelOf(part, document, on, pixels))
		}
		s.Rows = append(s.Rows, row)
	}
	return s
}

// pack puts parts into rows in their order, and widens those of a row that is not full.
func (m medium) pack(parts []Part) (rows [][]Part) {
	free := 0
	for _, part := range parts {
		part.Width = cmp.Or(part.Width, FullWidth)
		if m.narrowest == FullWidth || slices.ContainsFunc(part.Blocks, needsRoom) {
			part.Width = max(part.Width, m.narrowest)
		}
		if part.Width < FullWidth { // It leaves room for the narrowest neighbour.
			part.Width = min(part.Width, FullWidth-m.narrowest)
		}
		if part.Width > free {
			rows, free = append(rows, nil), FullWidth
		}
		rows[len(rows)-1], free = append(rows[len(rows)-1], part), free-part.Width
	}
	for _, row := range rows {
		taken := 0
		for _, part := range row {
			taken += part.Width
		}
		for i := range FullWidth - taken {
			row[len(row)-1-i%len(row)].Width++
		}
	}
	return rows
}

func needsRoom(block domain.Block) bool {
	return block.Kind == domain.BlockChart || block.Kind == domain.BlockTable
}

func (s *sheet) panelOf(part Part, document Document, on medium, pixels int) panel {
	own := slices.DeleteFunc(slices.Clone(part.Filters), func(filter Filter) bool { return slices.Contains(document.Filters, filter) })
	p := panel{Title: part.Title, Width: part.Width, Filters: labelled(own), Error: clip(part.Error, 1000), Items: []item{}, Warnings: []string{}}
	if part.Title == document.Title {
		p.Title = ""
	}
	// Where room is short, the time at the top stands for the parts that are as fresh.
	isOlder := document.MadeAt.Sub(part.ComputedAt) > 5*time.Minute
	if !part.ComputedAt.IsZero() && part.Error == "" && (on == screen || isOlder) {
		p.Stamp = "Computed " + part.moment(part.ComputedAt)
	}
	if part.Verified {
		p.Stamp = joined(" · ", []string{p.Stamp, "Verified"})
	}
	for _, warning := range part.Warnings {
		p.Warnings = append(p.Warnings, warning.Message)
	}
	for _, block := range append([]domain.Block{{Kind: domain.BlockText, Text: part.Answer, Figures: part.Figures}}, part.Blocks...) {
		next := item{Title: block.Title, Note: block.Note}
		switch {
		case block.Kind == domain.BlockText:
			next.Prose = proseOf(block.Text, block.Figures)
		case block.Kind == domain.BlockTiles:
			next.Tiles = tileRows(block.Tiles, pixels)
		case block.Chart != nil:
			next.Title, next.Chart = "", newDrawing(len(s.drawings), block.Chart, on.charts, pixels, part.Title)
			s.drawings = append(s.drawings, next.Chart)
		case block.Excerpt != nil:
			next.Table, next.Note = list(*block.Excerpt, on, pixels, part.Locale)
		}
		p.Items = append(p.Items, next)
	}
	return p
}

func labelled(filters []Filter) []Filter {
	shown := make([]Filter, len(filters))
	for i, filter := range filters {
		shown[i] = Filter{Name: label(filter.Name), Value: clip(filter.Value, 200)}
	}
	return shown
}
