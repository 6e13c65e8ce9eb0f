package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/domain"
)

func newRenderer(t *testing.T) *Renderer {
	renderer := NewRenderer()
	t.Cleanup(renderer.Close)
	return renderer
}

// wordChart draws nothing but a word.
func wordChart(word string) domain.Block {
	return domain.Block{Kind: domain.BlockChart, Chart: json.RawMessage(fmt.Sprintf(
		`{"data": {"values": [{"word": %q}]}, "mark": {"type": "text", "fontSize": 30}, "encoding": {"text": {"field": "word"}}}`, word))}
}

func inkedPixels(t *testing.T, content []byte) (inked int) {
	picture, err := png.Decode(bytes.NewReader(content))
	require.NoError(t, err)
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			if red, _, _, _ := picture.At(x, y).RGBA(); red < 0x8000 {
				inked++
			}
		}
	}
	return inked
}

func TestAMailDrawsEveryScriptAndOutlivesABadChart(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the renderer fetched a chart's data") }))
	defer server.Close()
	remote := domain.Block{Kind: domain.BlockChart, Chart: json.RawMessage(`{"data": {"url": "` + server.URL + `"}, "mark": "point"}`)}
	part := Part{Blocks: []domain.Block{remote}}
	words := []string{"Linz", "Москва", "東京", "서울", "القاهرة", "मुंबई"}
	for _, word := range words {
		part.Blocks = append(part.Blocks, wordChart(word))
	}

	mail, err := newRenderer(t).Mail(t.Context(), New("Towns", "", part))
	require.NoError(t, err)
	assert.Contains(t, mail.HTML, "A chart could not be drawn.")
	require.Len(t, mail.Images, len(words))
	for i, image := range mail.Images {
		assert.Contains(t, mail.HTML, `src="cid:`+image.ContentID+`"`)
		assert.Greater(t, inkedPixels(t, image.PNG), 500, words[i])
	}
}

func TestAPDFIsSetWhateverIsEmpty(t *testing.T) {
	empty := []domain.Block{
		{Kind: domain.BlockText, Text: "##\n\n42.\n\n```\n```\n\n- \x00\x1b"},
		{Kind: domain.BlockTiles, Note: "The table is empty."},
		{Kind: domain.BlockTiles, Tiles: []domain.Tile{{}}},
		{Kind: domain.BlockChart, Note: "There is nothing to draw."},
		{Kind: domain.BlockTable, Excerpt: &domain.Excerpt{}},
		{Kind: domain.BlockTable, Excerpt: &domain.Excerpt{Columns: []string{""}, Numeric: []bool{false}}},
	}
	renderer := newRenderer(t)
	for _, document := range []Document{New("", ""), New("Empty", "", Part{Width: 4}, Part{Width: 4, Blocks: empty, Locale: "zh-Hant-TW"})} {
		content, err := renderer.PDF(t.Context(), document)
		require.NoError(t, err)
		assert.Contains(t, string(content), "/Type/Pages/Count 1")
	}
}

func TestWithoutItsProgramsTheRendererSaysWhyAndStillMakesAPlainPage(t *testing.T) {
	t.Setenv("QUERN_CACHE_DIR", "/dev/null/cache")
	renderer := newRenderer(t)
	assert.Equal(t, "absent", renderer.Status().State)
	page, err := renderer.Page(t.Context(), New("Plain", "", Part{Answer: "No chart."}))
	require.NoError(t, err)
	assert.Contains(t, string(page), "No chart.")

	_, err = renderer.PDF(t.Context(), New("Plain", ""))
	require.ErrorContains(t, err, "QUERN_CACHE_DIR")
	assert.Equal(t, "failed", renderer.Status().State)
	assert.Contains(t, renderer.Status().Message, "quern setup")
}
