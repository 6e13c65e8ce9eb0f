package mcp

import (
	"context"
	_ "embed"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	appURI  = "ui://quern/chart"
	appType = "text/html;profile=mcp-app"
	// chartsKey holds a result's Vega-Lite specs in its _meta, which a host gives the app and not the model.
	chartsKey = "quern/charts"
)

//go:embed app.html
var appPage string

// addChartApp offers the page that draws a result's charts, and returns the _meta by which a tool names it.
func (s *Server) addChartApp(script []byte) sdk.Meta {
	if len(script) == 0 {
		return nil
	}
	// Either would end or derail the script's element. They can stand only in its strings, where an escape means the same.
	inline := strings.NewReplacer("</script", `\x3C/script`, "<!--", `\x3C!--`).Replace(string(script))
	page := strings.Replace(appPage, "<script></script>", "<script>"+inline+"</script>", 1)
	resource := &sdk.Resource{URI: appURI, Name: "chart", Title: "Charts", Description: "Draws the charts of a run.", MIMEType: appType}
	s.protocol.AddResource(resource, func(context.Context, *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{URI: appURI, MIMEType: appType, Text: page}}}, nil
	})
	return sdk.Meta{"ui": map[string]any{"resourceUri": appURI}}
}
