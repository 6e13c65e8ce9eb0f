package postgres

import (
	"bytes"
	"encoding/hex"
	"encoding/json"

	"quern/frame"
)

// arrayOf turns array literals of any depth into JSON. Elements pass through a frame of their own, so that each is
// spelled exactly as it would be in a column.
func arrayOf(element columnType, delimiter byte) columnType {
	elements := frame.NewBuilder([]frame.Column{{Name: "element", Type: element.kind}})
	return columnType{frame.Array, func(column *frame.Appender, value any) {
		literal := value.([]byte)
		shape := splitArray(literal, delimiter, func(text []byte) {
			switch {
			case text == nil:
				elements.Column(0).Null()
			case element.kind == frame.Bytes:
				raw, _ := hex.AppendDecode(nil, bytes.TrimPrefix(text, []byte(`\x`)))
				elements.Column(0).Bytes(raw)
			default:
				element.decode(elements.Column(0), text)
			}
		})
		values, err := elements.Frame(false)
		if err != nil {
			column.Bytes(literal) // not JSON, so the column fails and quotes it
			return
		}
		column.Bytes(fillShape(shape, values))
	}}
}

// slot marks an element's place in an array's shape, as in [[?,?],[?,?]].
const slot = '?'

// splitArray gives each element of a literal to visit, nil for a null, and returns the array's shape.
func splitArray(literal []byte, delimiter byte, visit func(text []byte)) (shape []byte) {
	// Bounds such as [0:2]= may come first.
	for at := max(bytes.IndexByte(literal, '{'), 0); at < len(literal); at++ {
		switch literal[at] {
		case '{':
			shape = append(shape, '[')
		case '}':
			shape = append(shape, ']')
		case delimiter:
			shape = append(shape, ',')
		case '"':
			text := []byte{}
			for at++; at < len(literal) && literal[at] != '"'; at++ {
				if literal[at] == '\\' && at+1 < len(literal) {
					at++
				}
				text = append(text, literal[at])
			}
			visit(text)
			shape = append(shape, slot)
		default:
			start := at
			for at+1 < len(literal) && literal[at+1] != delimiter && literal[at+1] != '}' {
				at++
			}
			if text := literal[start : at+1]; string(text) == "NULL" {
				visit(nil)
			} else {
				visit(text)
			}
			shape = append(shape, slot)
		}
	}
	return shape
}

func fillShape(shape []byte, values *frame.Frame) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	row := 0
	for _, mark := range shape {
		if mark != slot {
			out.WriteByte(mark)
			continue
		}
		_ = encoder.Encode(values.Value(row, 0)) // a frame's values always encode
		row++
	}
	return out.Bytes()
}
