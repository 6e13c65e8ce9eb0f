package chartspec

import (
	"cmp"
	"slices"
	"strings"

	"quern/frame"
)

// Hint is a wish for the chart. Every part is optional. A part that cannot be drawn is left out, and
// [Chart.Objection] says why.
type Hint struct {
	Mark  string `json:"mark,omitempty"` // one of [Marks]
	X     string `json:"x,omitempty"`
	Y     string `json:"y,omitempty"`     // one column, or several with commas between
	Color string `json:"color,omitempty"` // the column of series; in a heat map, the measure
	Title string `json:"title,omitempty"`

	Stack  string `json:"stack,omitempty"`  // "sum", or "share" to run to 100%
	Low    string `json:"low,omitempty"`    // with High: a band on a line, or error bars
	High   string `json:"high,omitempty"`   // the upper end of that range
	Fit    string `json:"fit,omitempty"`    // a column drawn as a line through the points
	Target string `json:"target,omitempty"` // a column drawn as a tick on each bar, or a dashed line
	Y2     string `json:"y2,omitempty"`     // a column drawn on a second axis
	Facet  string `json:"facet,omitempty"`  // a column with a small chart for each value
	Format string `json:"format,omitempty"` // the measure's d3 format; after a semicolon, that of Y2
	Sort   string `json:"sort,omitempty"`   // "x" or "y" orders labels by name or by measure; "-x" and "-y" descend
}

// Term is a mark or a key of a hint, with a line that explains it to a model.
type Term struct{ Name, About string }

// Marks lists the marks that a hint may name.
func Marks() []Term {
	var terms []Term
	for _, m := range catalog {
		terms = append(terms, Term{m.name, m.about})
	}
	return terms
}

// Keys lists the keys that a model should know beside mark, x, y and title. Sort is not one: a query orders its rows.
func Keys() []Term {
	return []Term{
		{"color", "column of series"},
		{"stack", `"sum" or "share", for bar and area`},
		{"low, high", "columns of a band or error bars"},
		{"fit", "column of a fitted line"},
		{"target", "column to compare y with"},
		{"y2", "column on a second axis"},
		{"facet", "column with a small chart per value"},
		{"format", `d3 format of y, as "$,.0f"; with y2, "$,.0f;.1%"`},
	}
}

// Guide is [Marks] and [Keys] as two lines for a prompt.
func Guide() string {
	list := func(terms []Term) string {
		var parts []string
		for _, term := range terms {
			parts = append(parts, term.Name+" ("+term.About+")")
		}
		return strings.Join(parts, "; ")
	}
	return "Marks: " + list(Marks()) + ".\nOptional keys: " + list(Keys()) + "."
}

const (
	stackSum   = "sum"
	stackShare = "share"
)

var (
	stackSynonyms = map[string]string{"true": stackSum, "zero": stackSum, "stacked": stackSum, "normalize": stackShare, "percent": stackShare, "100%": stackShare}
	sortSynonyms  = map[string]string{"asc": "y", "ascending": "y", "desc": "-y", "descending": "-y"}
)

// tidied reads a hint as models write one: "none" for nothing, Vega-Lite's own words, and a stack in the mark's name.
func (h Hint) tidied(table *frame.Frame) Hint {
	for _, part := range []*string{&h.Mark, &h.X, &h.Y, &h.Color, &h.Stack, &h.Low, &h.High, &h.Fit, &h.Target, &h.Y2, &h.Facet, &h.Format, &h.Sort} {
		if table.Index(*part) >= 0 {
			continue
		}
		*part = strings.TrimSpace(*part)
		if slices.Contains([]string{"none", "null", "false", "auto"}, strings.ToLower(*part)) {
			*part = ""
		}
	}
	h.Stack, h.Sort = strings.ToLower(h.Stack), strings.ToLower(h.Sort)
	h.Stack, h.Sort = cmp.Or(stackSynonyms[h.Stack], h.Stack), cmp.Or(sortSynonyms[h.Sort], h.Sort)
	if h.Stack == "" && strings.Contains(h.Mark, "100") {
		h.Stack = stackShare
	} else if h.Stack == "" && slices.Contains(words(strings.ToLower(strings.ReplaceAll(h.Mark, "-", " "))), "stacked") {
		h.Stack = stackSum
	}
	return h
}
