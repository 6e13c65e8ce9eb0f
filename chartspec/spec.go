package chartspec

import (
	"cmp"
	"maps"
	"slices"

	"quern/frame"
)

const schemaURL = "https://vega.github.io/schema/vega-lite/v6.json"

type object = map[string]any

// drawing is the part of a spec that differs from mark to mark. It has no layers if there is nothing to draw.
type drawing struct {
	title      string
	height     int
	panels     int // small charts, by the records' facet; zero for one whole chart
	values     []object
	tooltip    []object
	layers     []object // from the back
	secondAxis object   // a layer with a scale of its own
}

func newLayer(mark, encoding object) object { return object{"mark": mark, "encoding": encoding} }

// filtered limits a layer to some records. The test is this package's own text.
func filtered(test string, layer object) object {
	layer["transform"] = []object{{"filter": test}}
	return layer
}

func (d drawing) view() object {
	view := object{"layer": d.layers}
	if len(d.layers) == 1 {
		view = d.layers[0]
	}
	if d.secondAxis != nil {
		return object{"layer": []object{view, d.secondAxis}, "resolve": object{"scale": object{"y": "independent"}}}
	}
	return view
}

// spec sets no background and no colour of text, so the page's theme decides them.
func (l *layout) spec(d drawing, c choices) object {
	spec := object{"$schema": schemaURL, "data": object{"values": d.values}, "usermeta": object{"quern": l.editorData(c)}}
	view := d.view()
	view["height"] = d.height
	if d.panels == 0 {
		maps.Copy(spec, view)
		spec["width"], spec["autosize"] = "container", object{"type": "fit-x", "contains": "padding"}
	} else { // Vega-Lite cannot fit panels to a container, so a page may set their width and columns.
		view["width"] = 200
		spec["facet"] = object{"field": "facet", "type": "nominal", "title": nil, "sort": object{"field": "panel", "op": "min"}}
		axes := object{"x": "independent"}
		if d.secondAxis != nil { // Vega-Lite cannot share two scales of y among panels
			axes["y"] = "independent"
		}
		spec["spec"], spec["resolve"] = view, object{"axis": axes}
		spec["columns"] = panelColumns(d.panels)
	}
	if title := harmless(cmp.Or(clip(l.hint.Title, maxTitle), clip(d.title, maxTitle))); title != "" {
		spec["description"] = title
		// Without a limit, a long title squeezes the plot on a phone.
		spec["title"] = object{"text": title, "anchor": "start", "limit": object{"expr": "(containerSize()[0] || 600) - 40"}}
	}
	if currency := l.currency(); currency != "$" || l.locale.String() != "en-US" {
		spec["config"] = object{"locale": vegaLocale(l.locale, currency)}
	}
	return spec
}

// panelColumns is three at most, and two for a square of four.
func panelColumns(panels int) int {
	if panels == 4 {
		return 2
	}
	return min(panels, 3)
}

// currency is the sign that $ stands for on the chart's axes. Vega has one for a whole chart.
func (l *layout) currency() string {
	for _, f := range present(l.measures[0], l.y2) {
		if f.format != nil && f.format.Currency() != "" {
			return f.format.Currency()
		}
	}
	return "$"
}

// editorData is a spec's usermeta.quern.
type editorData struct {
	Mark     string         `json:"mark"`
	Marks    []string       `json:"marks"`    // that suit the table
	Drawable []string       `json:"drawable"` // that a hint can ask for
	Hint     Hint           `json:"hint"`
	Keys     []string       `json:"keys"` // that the mark draws beside x, y, title and format
	Columns  []editorColumn `json:"columns"`
}

type editorColumn struct {
	Name  string     `json:"name"`
	Title string     `json:"title"`
	Type  frame.Type `json:"type"`
	Role  string     `json:"role"`
}

var roleNames = map[role]string{measure: "measure", instant: "time", counter: "time", sequence: "time", category: "category", identifier: "category"}

func (l *layout) editorData(c choices) editorData {
	data := editorData{
		Mark: l.mark.name, Marks: namesOf(c.suitable), Drawable: namesOf(c.drawable), Hint: l.resolved,
		Keys: append([]string{}, l.mark.keys...),
	}
	for _, f := range slices.DeleteFunc(slices.Clone(l.fields), func(f *field) bool { return f.role == unusable }) {
		data.Columns = append(data.Columns, editorColumn{f.Name, f.title, f.Type, roleNames[f.role]})
	}
	return data
}
