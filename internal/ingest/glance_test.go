package ingest_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"quern/internal/ingest"
)

func glanceAt(t *testing.T, content []byte) ([]ingest.Corner, error) {
	return ingest.Glance(t.Context(), io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
}

func TestGlanceKeepsTheCornerOfAText(t *testing.T) {
	corners, err := glanceAt(t, []byte(strings.Repeat("00420"+strings.Repeat(";é", 40)+"\n", 500)))
	require.NoError(t, err)
	require.Len(t, corners, 1)
	require.Len(t, corners[0].Rows, 50)
	assert.Len(t, corners[0].Rows[49], 30)
	assert.Equal(t, []string{"00420", "é"}, corners[0].Rows[0][:2])
}

func TestGlanceShowsEachSheetAndFormulasWithNoResult(t *testing.T) {
	book := excelize.NewFile()
	require.NoError(t, book.SetCellValue("Sheet1", "A2", 7))
	require.NoError(t, book.SetCellFormula("Sheet1", "B2", "A2*2"))
	_, err := book.NewSheet("Notes")
	require.NoError(t, err)
	require.NoError(t, book.SetCellValue("Notes", "A1", "hello"))
	require.NoError(t, book.SetCellValue("Notes", "A900", "far below"))
	saved, err := book.WriteToBuffer()
	require.NoError(t, err)

	corners, err := glanceAt(t, saved.Bytes())
	require.NoError(t, err)
	require.Len(t, corners, 2)
	assert.Equal(t, ingest.Corner{Name: "Sheet1", Rows: [][]string{{}, {"7", "=A2*2"}}}, corners[0])
	assert.Len(t, corners[1].Rows, 50)
}

func TestGlanceRefusesAWorkbookThatUnpacksTooFar(t *testing.T) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, err := archive.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: ingest.GlanceBytes + 1})
	require.NoError(t, err)
	require.NoError(t, archive.Close())

	_, err = glanceAt(t, packed.Bytes())
	var refusal *ingest.Error
	require.ErrorAs(t, err, &refusal)
	assert.True(t, refusal.TooLarge, refusal.Message)
}
