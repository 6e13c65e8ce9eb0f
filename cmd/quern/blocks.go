package main

import (
	"encoding/json"
	"slices"
	"strings"

	"quern/internal/domain"
)

// blockText is a block as a terminal can show it.
func blockText(block domain.Block) string {
	var body string
	switch {
	case block.Kind == domain.BlockText:
		body = block.Text
	case len(block.Tiles) > 0:
		body = tilesText(block.Tiles)
	case block.Excerpt != nil:
		body = excerptText(*block.Excerpt)
	case block.Chart != nil:
		body = chartText(block.Chart)
	}
	parts := slices.DeleteFunc([]string{block.Title, body, block.Note}, func(part string) bool { return part == "" })
	return strings.Join(parts, "\n")
}

func tilesText(tiles []domain.Tile) string {
	var rows [][]string
	for _, tile := range tiles {
		change, before := "", ""
		if tile.Change != nil {
			change = tile.Change.Text
		}
		if tile.Before != nil {
			before = "from " + tile.Before.Text
		}
		rows = append(rows, []string{tile.Label, tile.Text, change, before})
	}
	return strings.Join(aligned(rows, []bool{false, true, true, false}), "\n")
}

func chartText(spec json.RawMessage) string {
	var chart struct {
		Description string
		Usermeta    struct{ Quern struct{ Mark string } }
	}
	_ = json.Unmarshal(spec, &chart) // Quern has just written it.
	return strings.TrimSpace(chart.Description + " [" + chart.Usermeta.Quern.Mark + " chart; --json has its spec]")
}
