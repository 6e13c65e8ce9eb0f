package report

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"strings"
)

//go:embed page.html
var pageSource string

// One template serves the page and the mail. All its styles are inline, as mail programs drop the others.
var pageTemplate = template.Must(template.New("page").Funcs(template.FuncMap{
	"lines":  func(text string) []string { return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") },
	"indent": func(depth int) int { return 22 * depth },
	"share":  func(tiles [][]tile) int { return 100 / len(tiles[0]) },
	"source": func(*drawing) template.URL { return "" }, // Each use has its own.
}).Parse(pageSource))

// Mail is the body of a message.
type Mail struct {
	HTML, Text string
	// Images are to be sent inline. HTML names each as cid:ContentID.
	Images []Image
}

// Image is a chart in a mail.
type Image struct {
	ContentID string
	PNG       []byte
}

// Page makes one HTML file that has no script and loads nothing.
func (r *Renderer) Page(ctx context.Context, document Document) ([]byte, error) {
	laidOut := layOut(document, screen)
	if err := r.draw(ctx, laidOut.drawings); err != nil {
		return nil, err
	}
	// As an image, an SVG can run nothing, whatever came out of the jail.
	return writeHTML(laidOut, screen, func(chart *drawing) string {
		return "data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(chart.image)
	})
}

// Mail lays a document out in one column, with short tables.
func (r *Renderer) Mail(ctx context.Context, document Document) (Mail, error) {
	laidOut := layOut(document, mailbox)
	if err := r.draw(ctx, laidOut.drawings); err != nil {
		return Mail{}, err
	}
	page, err := writeHTML(laidOut, mailbox, func(chart *drawing) string { return "cid:" + chart.File })
	mail := Mail{HTML: string(page), Text: document.Text()}
	for _, chart := range laidOut.drawings {
		if chart.image != nil {
			mail.Images = append(mail.Images, Image{ContentID: chart.File, PNG: chart.image})
		}
	}
	return mail, err
}

func writeHTML(laidOut sheet, on medium, address func(*drawing) string) ([]byte, error) {
	page, err := pageTemplate.Clone()
	if err != nil {
		return nil, fmt.Errorf("copy the page's template: %w", err)
	}
	page.Funcs(template.FuncMap{"source": func(chart *drawing) template.URL {
		if chart.image == nil {
			return ""
		}
		return template.URL(address(chart))
	}})
	var out bytes.Buffer
	if err := page.Execute(&out, map[string]any{"Sheet": laidOut, "Pixels": on.width, "InMail": on == mailbox}); err != nil {
		return nil, fmt.Errorf("write a document as HTML: %w", err)
	}
	return out.Bytes(), nil
}
