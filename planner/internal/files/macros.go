package files

import (
	"bytes"
	"io"
	"regexp"
	"slices"
)

var documentName = regexp.MustCompile(`(?i)\.(xl[sta][xmb]?|do[ct][xm]?|p(pt|ot|ps|pa)[xm]?|od[stp])\b`)

// NamesDocument reports whether text holds the name of an office file, the kind that can carry macros.
func NamesDocument(text string) bool { return documentName.MatchString(text) }

// macroMarks are the names under which macros are stored. Both zip and the older OLE container keep names uncompressed.
var macroMarks = [][]byte{
	[]byte("vbaProject.bin"),
	[]byte("xl/macrosheets/"),
	[]byte("Basic/script-lc.xml"),
	[]byte("_\x00V\x00B\x00A\x00_\x00P\x00R\x00O\x00J\x00E\x00C\x00T\x00"),
}

// HasMacros searches the bytes without unpacking them, so it is safe on any file.
func HasMacros(content io.Reader) bool {
	const overlap = 32
	buffer := make([]byte, 64<<10)
	for {
		n, err := io.ReadFull(content, buffer[overlap:])
		if slices.ContainsFunc(macroMarks, func(mark []byte) bool { return bytes.Contains(buffer[:overlap+n], mark) }) {
			return true
		}
		if err != nil {
			return false
		}
		copy(buffer, buffer[len(buffer)-overlap:])
	}
}
