package grid

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

func (x *xlsxFile) readSheet(name string) error {
	var row Row
	column, size := 0, 0
	err := x.walk(name, func(part *xmlPart, element xml.StartElement) (err error) {
		switch element.Name.Local {
		case "row":
			err = x.sink.Add(row)
			line, _ := strconv.Atoi(attribute(element, "r"))
			row, column, size = Row{Line: max(line, row.Line+1), Cells: row.Cells[:0]}, 0, 0
		case "c":
			if named, _, ok := cellPosition(attribute(element, "r")); ok {
				column = named
			}
			cell, err := x.readCell(part, element, row.Line)
			if err != nil {
				return err
			}
			if size += len(cell.Text); size > MaxRowBytes {
				return TooLarge("row %d holds more than %d MB", row.Line, MaxRowBytes>>20)
			}
			row.Cells, err = x.options.place(row.Cells, column, cell)
			column++
			return err
		case "mergeCell":
			from, to, _ := strings.Cut(attribute(element, "ref"), ":")
			_, first, _ := cellPosition(from)
			_, last, _ := cellPosition(to)
			x.warnMerged(first, last)
		}
		return err
	})
	if err != nil {
		return err
	}
	return x.sink.Add(row)
}

func isASCIILetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }

// cellPosition reads a name such as AB12. Columns count from 0.
func cellPosition(name string) (column, line int, ok bool) {
	letters := 0
	for ; letters < min(len(name), 4) && isASCIILetter(name[letters]); letters++ {
		column = column*26 + int(name[letters]|0x20-'a') + 1
	}
	line, _ = strconv.Atoi(name[letters:])
	return column - 1, line, letters > 0
}

func (x *xlsxFile) readCell(part *xmlPart, element xml.StartElement, line int) (Cell, error) {
	kind := attribute(element, "t")
	content, err := part.content("c")
	switch {
	case err != nil:
		return Cell{}, err
	case content.text == "" && content.expression != "" && x.options.ShowFormulas:
		return Cell{Text: "=" + content.expression}, nil
	case content.text == "":
		if content.formula && kind != "str" {
			x.sink.Warn("FORMULA_NOT_CALCULATED", line, fmt.Sprintf(
				"The formula in cell %s has no saved result and was left empty. Open the workbook in a spreadsheet and save it again.",
				attribute(element, "r")))
		}
		return Cell{}, nil
	case content.inline:
		return textCell(content.text), nil
	case kind == "s":
		index, err := strconv.Atoi(strings.TrimSpace(content.text))
		if err != nil {
			return Cell{}, err
		}
		return x.strings.cell(index)
	case kind == "b":
		return Cell{Text: strconv.FormatBool(content.text == "1" || content.text == "true")}, nil
	case kind == "" || kind == "n":
		return x.storedNumber(content.text, attribute(element, "s")), nil
	default:
		return textCell(content.text), nil
	}
}

func (x *xlsxFile) storedNumber(text, style string) Cell {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return textCell(text)
	}
	if len(text) > 15 && strings.Trim(text, "-0123456789") == "" {
		return Cell{Text: text, Kind: Number} // a program wrote more digits than a double has
	}
	index := 0
	if style != "" {
		index, _ = strconv.Atoi(style)
	}
	return x.numberCell(number, index)
}

// cellContent is the inside of a cell or a shared string.
type cellContent struct {
	text            string
	inline, formula bool
	// expression is the start of the formula.
	expression string
}

// content reads to the end of the named element. It joins runs of rich text and leaves out phonetic guides.
// Some programs write a text both inline and as the cell's value; the inline one then counts.
func (p *xmlPart) content(name string) (content cellContent, err error) {
	p.value, p.inline = p.value[:0], p.inline[:0]
	var inValue, inText, inGuide, inFormula bool
	for {
		token, err := p.decoder.RawToken()
		if err != nil {
			return content, fmt.Errorf("inside a cell: %w", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			local := token.Name.Local
			inValue, inText, inGuide = local == "v", local == "t", inGuide || local == "rPh"
			inFormula = local == "f"
			content.formula = content.formula || inFormula
		case xml.CharData:
			switch {
			case inValue:
				p.value = append(p.value, token...)
			case inText && !inGuide:
				p.inline = append(p.inline, token...)
			case inFormula && content.expression == "":
				content.expression = string(token)
			}
		case xml.EndElement:
			inValue, inText, inFormula, inGuide = false, false, false, inGuide && token.Name.Local != "rPh"
			if token.Name.Local == name {
				content.inline = len(p.inline) > 0
				content.text = unescapeControls(cmp.Or(string(p.inline), string(p.value)))
				return content, nil
			}
		}
	}
}

var escapedCharacter = regexp.MustCompile(`_x[[:xdigit:]]{4}_`)

// unescapeControls undoes the _x000D_ spelling of characters that XML cannot hold.
func unescapeControls(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapedCharacter.ReplaceAllStringFunc(text, func(escape string) string {
		code, _ := strconv.ParseUint(escape[2:6], 16, 16)
		return string(rune(code))
	})
}
