package report

import (
	"encoding/json"
	"fmt"
	"strings"
)

// drawing is a chart on its way through the renderer.
type drawing struct {
	// File names the image within the jail and within a mail.
	File string `json:"file"`
	// Description is for those who cannot see it.
	Description string `json:"description"`
	Pixels      int    `json:"pixels"`

	spec    json.RawMessage
	heading string
	// image is nil until it is drawn, and stays so if it cannot be.
	image   []byte
	problem string
}

// newDrawing takes the heading that the chart stands under, so as not to say the same twice.
func newDrawing(number int, spec json.RawMessage, format Format, pixels int, heading string) *drawing {
	about := struct{ Description string }{"Chart"}
	_ = json.Unmarshal(spec, &about) // A spec that cannot be read fails when it is drawn.
	return &drawing{File: fmt.Sprintf("chart-%d.%s", number+1, format), Description: about.Description, Pixels: pixels, spec: spec, heading: heading}
}

// order is a chart as render.py takes it.
type order struct {
	File     string          `json:"file"`
	Spec     json.RawMessage `json:"spec"`
	Pixels   int             `json:"pixels"`
	Untitled bool            `json:"untitled"`
}

func (d *drawing) order() order {
	return order{File: d.File, Spec: d.spec, Pixels: d.Pixels, Untitled: strings.EqualFold(d.Description, d.heading)}
}
