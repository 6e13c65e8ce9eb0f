package report

import "quern/frame"

// Format is a kind of file. Its value is also the file's ending.
type Format string

// The formats. PNG and SVG are of one chart.
const (
	HTML Format = "html"
	PDF  Format = "pdf"
	XLSX Format = "xlsx"
	JSON Format = "json"
	PNG  Format = "png"
	SVG  Format = "svg"
)

var renderedTypes = map[Format]string{HTML: "text/html; charset=utf-8", PDF: "application/pdf", PNG: "image/png", SVG: "image/svg+xml"}

// ContentType is the format's media type.
func (f Format) ContentType() string {
	if f.IsRendered() {
		return renderedTypes[f]
	}
	return frame.Format(f).ContentType()
}

// IsRendered reports whether a Renderer makes the format.
func (f Format) IsRendered() bool { return renderedTypes[f] != "" }

// IsImage reports whether the format holds one chart.
func (f Format) IsImage() bool { return f == PNG || f == SVG }
