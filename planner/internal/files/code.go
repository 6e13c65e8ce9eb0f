package files

import (
	_ "embed"
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"quern/frame"
	"quern/planner/internal/prompt"
)

var (
	//go:embed write.py
	writeScript string
	//go:embed look.py
	lookScript string
)

// WriteCode is a Python step that writes text to path. A JSON string is also a Python literal.
func WriteCode(path, text string) string {
	return fmt.Sprintf("%s\n\n_write(%s, %s)\n", writeScript, prompt.JSON(path), prompt.JSON(text))
}

// LookCode is a Python step that shows an image or a PDF's page: as a table for ImageIn if the model has vision, and
// otherwise by printing its text.
func LookCode(path string, page int, vision bool) string {
	function := "_print_text"
	if vision {
		function = "_as_jpeg"
	}
	return fmt.Sprintf("%s\n\n%s(%s, %d)\n", lookScript, function, prompt.JSON(path), page)
}

// IsLookCode reports whether LookCode made this code.
func IsLookCode(code string) bool { return strings.HasPrefix(code, lookScript) }

// ImageIn returns the image in a LookCode step's table, or nil.
func ImageIn(table *frame.Frame) []byte {
	if table == nil || table.NumRows() != 1 || len(table.Columns()) != 1 {
		return nil
	}
	image, err := base64.StdEncoding.DecodeString(table.Text(0, 0))
	if err != nil || http.DetectContentType(image) != "image/jpeg" {
		return nil
	}
	return image
}
