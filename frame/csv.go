package frame

import (
	"bytes"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"
)

// writeCSV does not use encoding/csv, which cannot tell empty text ("") from null (nothing).
func (s stream) writeCSV(w io.Writer, raw bool) error {
	var head, cell []byte
	for i, c := range s.head.columns {
		if i > 0 {
			head = append(head, ',')
		}
		head = appendCSVField(head, []byte(c.Name), !raw)
	}
	return s.writeRows(w, append(head, '\n'), func(out []byte, f *Frame, row int) []byte {
		for _, v := range f.vectors {
			switch {
			case v.isNull(row) && len(f.vectors) > 1: // readers skip a blank line, so a lone null is quoted
			case v.isNull(row), v.kind.textual(), v.kind == Bytes:
				cell = v.appendText(cell[:0], row)
				out = appendCSVField(out, cell, !raw && (v.kind == Text || v.kind == Bytes))
			default:
				out = v.appendText(out, row)
			}
			out = append(out, ',')
		}
		out[len(out)-1] = '\n'
		return out
	}, "")
}

func appendCSVField(out, text []byte, guard bool) []byte {
	quoted := needsQuotes(text)
	if quoted {
		out = append(out, '"')
	}
	if guard && startsFormula(text) {
		out = append(out, '\'')
	}
	if !quoted {
		return append(out, text...)
	}
	for _, c := range text {
		if out = append(out, c); c == '"' {
			out = append(out, c)
		}
	}
	return append(out, '"')
}

// needsQuotes covers semicolons and tabs, at which some spreadsheets split a line.
func needsQuotes(text []byte) bool {
	return len(text) == 0 || text[0] == ' ' || bytes.ContainsAny(text, ",\"\n\r;\t")
}

// startsFormula looks past blanks, which spreadsheets trim, and knows the full-width signs of East Asian keyboards.
func startsFormula(text []byte) bool {
	if len(text) > 0 && (text[0] == '\t' || text[0] == '\r' || text[0] == '\n') {
		return true
	}
	first, _ := utf8.DecodeRune(bytes.TrimLeftFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }))
	return strings.ContainsRune("=+-@＝＋－＠", first)
}
