package domain

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The kinds of block.
const (
	BlockTiles = "tiles"
	BlockText  = "text"
	BlockChart = "chart"
	BlockTable = "table"
)

// The most that a plan can show.
const (
	MaxBlocks = 24
	MaxTiles  = 12
)

// PlanBlock is one item of what follows a plan's answer. Of the ChartHint, every kind but text uses Step and Title.
type PlanBlock struct {
	Kind      string `json:"kind" yaml:"kind"`
	ChartHint `yaml:",inline"`
	Text      string            `json:"text,omitempty" yaml:"text,omitempty"` // a template, like the answer
	Tiles     []PlanTile        `json:"tiles,omitempty" yaml:"tiles,omitempty"`
	Formats   map[string]string `json:"formats,omitempty" yaml:"formats,omitempty"` // of a table's columns
}

// PlanTile asks for one figure in large type. Value and Before are columns, with a row as in a placeholder if not the first.
type PlanTile struct {
	Label  string `json:"label,omitempty" yaml:"label,omitempty"`
	Value  string `json:"value" yaml:"value"`
	Before string `json:"before,omitempty" yaml:"before,omitempty"`
	Format string `json:"format,omitempty" yaml:"format,omitempty"`
	Better string `json:"better,omitempty" yaml:"better,omitempty"` // "higher" or "lower", if a change is good or bad news
}

// Block is a PlanBlock with its data. A text block's Figures and Claims are never nil, and their offsets are in its own Text.
type Block struct {
	Kind   string `json:"kind"`
	Title  string `json:"title,omitempty"`
	StepID string `json:"step_id,omitempty"`

	Tiles []Tile `json:"tiles,omitempty"`

	Text       string   `json:"text,omitempty"`
	Figures    []Figure `json:"figures,omitzero"`
	Claims     []Claim  `json:"claims,omitzero"`
	Ungrounded []Span   `json:"ungrounded,omitempty"`

	Chart json.RawMessage `json:"chart,omitempty"` // a Vega-Lite spec; nil if Note says why there is none
	Note  string          `json:"note,omitempty"`

	Formats map[string]string `json:"formats,omitempty"` // by the table's own column names
	Excerpt *Excerpt          `json:"excerpt,omitempty"`
}

// Tile is a figure in large type.
type Tile struct {
	Label  string  `json:"label"`
	Text   string  `json:"text"`
	Figure Figure  `json:"figure"`
	Before *Figure `json:"before,omitempty"`
	Change *Change `json:"change,omitempty"` // nil unless both figures are numbers
	Better string  `json:"better,omitempty"`
}

// Change is how a tile's figure differs from the one before.
type Change struct {
	Text      string `json:"text"`      // such as +20.0%
	Direction string `json:"direction"` // up, down or flat
}

// Excerpt is the start of a table, written as an answer would write its cells.
type Excerpt struct {
	Columns  []string   `json:"columns"`
	Numeric  []bool     `json:"numeric"` // for each column
	Rows     [][]string `json:"rows"`
	RowCount int        `json:"row_count"` // of the whole table
}

// IsChart reports whether a plan's block is a chart.
func IsChart(block PlanBlock) bool { return block.Kind == BlockChart }

// WithoutWords is a plan with only its steps and its chart, for a program that reads nothing else.
func WithoutWords(plan Plan) Plan {
	if first := slices.IndexFunc(plan.Show, IsChart); plan.Chart == nil && first >= 0 {
		plan.Chart = new(plan.Show[first].ChartHint)
	}
	plan.Answer, plan.Show = "", nil
	return plan
}

func decodeShow(items []json.RawMessage) (show []PlanBlock, err error) {
	if len(items) > MaxBlocks {
		return nil, tooManyBlocks(len(items))
	}
	for i, item := range items {
		var keys map[string]any
		var raw struct {
			Kind, Text string
			Tiles      OneOrMany[PlanTile]
			Formats    map[string]string
		}
		if !isObject(item) {
			return nil, fmt.Errorf(`item %d of "show" must be an object with a "kind"`, i+1)
		}
		if err := errors.Join(json.Unmarshal(item, &keys), json.Unmarshal(item, &raw)); err != nil {
			return nil, fmt.Errorf(`item %d of "show": %w`, i+1, ExplainJSON(err))
		}
		show = append(show, PlanBlock{Kind: raw.Kind, ChartHint: hintFrom(keys), Text: raw.Text, Tiles: raw.Tiles, Formats: raw.Formats})
	}
	return show, nil
}

func tooManyBlocks(count int) error {
	return fmt.Errorf(`"show" has %d items; the most is %d`, count, MaxBlocks)
}

func normalizeShow(show []PlanBlock) (checked []PlanBlock, err error) {
	if len(show) > MaxBlocks {
		return nil, tooManyBlocks(len(show))
	}
	for i, block := range show {
		block, err := normalizeBlock(block)
		if err != nil {
			return nil, fmt.Errorf(`item %d of "show": %w`, i+1, err)
		}
		checked = append(checked, block)
	}
	return checked, nil
}

// normalizeBlock keeps only the keys of a block's own kind.
func normalizeBlock(block PlanBlock) (PlanBlock, error) {
	kept := PlanBlock{Kind: strings.ToLower(strings.TrimSpace(block.Kind)), ChartHint: ChartHint{Step: block.Step, Title: block.Title}}
	switch kept.Kind {
	case BlockText:
		kept.ChartHint, kept.Text = ChartHint{}, strings.TrimSpace(block.Text)
		if kept.Text == "" {
			return kept, errors.New(`"text" is missing`)
		}
	case BlockChart:
		kept.ChartHint = block.ChartHint
	case BlockTable:
		kept.Formats = block.Formats
	case BlockTiles:
		kept.Tiles = block.Tiles
		lacksValue := func(tile PlanTile) bool { return strings.TrimSpace(tile.Value) == "" }
		if len(kept.Tiles) == 0 || len(kept.Tiles) > MaxTiles || slices.ContainsFunc(kept.Tiles, lacksValue) {
			return kept, fmt.Errorf(`"tiles" needs 1 to %d tiles, each with a column as its "value"`, MaxTiles)
		}
	default:
		return kept, fmt.Errorf("kind %.40q is not tiles, text, chart or table", block.Kind)
	}
	return kept, nil
}
