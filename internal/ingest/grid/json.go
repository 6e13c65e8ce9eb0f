package grid

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
)

const maxKeyBytes = 4096

// objectReader turns JSON objects into rows, with a column for each key in the order first seen.
type objectReader struct {
	options Options
	sink    Sink
	keys    []string
	columns map[string]int
	cells   []Cell
}

// readJSON reads objects that follow one another, on one line each or not, bare or in one array.
// A json.Decoder would stop at Python's NaN, and knows no line numbers.
func readJSON(text *bufio.Reader, sheet Sheet, options Options, sink Sink) error {
	r := &objectReader{options: options, sink: sink, columns: map[string]int{}}
	objects := bufio.NewScanner(fullReader{text})
	objects.Buffer(make([]byte, 64<<10), MaxRowBytes)
	objects.Split(splitObjects)
	line := 1
	for objects.Scan() {
		if piece := objects.Bytes(); piece[0] == '{' {
			if err := r.add(piece, line); err != nil {
				return err
			}
		} else if stray := bytes.Trim(piece, "[], \t\r\n"); len(stray) > 0 && !isFenceOrComment(stray) {
			return Unreadable("line %d is not a JSON object: %.40q", line, stray)
		}
		line += countLineEnds(objects.Bytes())
	}
	if errors.Is(objects.Err(), bufio.ErrTooLong) {
		return TooLarge("the JSON object on line %d is longer than %d MB; write one object for each row", line, MaxRowBytes>>20)
	} else if objects.Err() != nil {
		return objects.Err()
	}
	if len(r.keys) == 0 {
		return Unreadable("its JSON objects have no keys")
	}
	sheet.Keys = r.keys
	return sink.EndSheet(sheet)
}

func isFenceOrComment(text []byte) bool {
	return bytes.HasPrefix(text, []byte("```")) || bytes.HasPrefix(text, []byte("//")) || text[0] == '#'
}

// splitObjects is a bufio.SplitFunc that yields each top-level object, and line by line what lies between them.
func splitObjects(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	if data[0] == '{' {
		advance = valueLength(data)
	} else if end := bytes.IndexAny(data, "{\n"); end >= 0 && data[end] == '{' {
		advance = end
	} else {
		advance = end + 1
	}
	if advance == 0 && !atEOF {
		return 0, nil, nil
	} else if advance == 0 {
		advance = len(data)
	}
	return advance, data[:advance], nil
}

// valueLength finds the end of the object, array or string that data starts with, or the line end that breaks
// one of its strings. 0 means neither.
func valueLength(data []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch b := data[i]; {
		case inString && b == '\\':
			i++
		case inString && b == '\n':
			return i
		case b == '"':
			inString = !inString
		case !inString && (b == '{' || b == '['):
			depth++
		case !inString && (b == '}' || b == ']'):
			depth--
		}
		if depth == 0 && !inString {
			return i + 1
		}
	}
	return 0
}

func (r *objectReader) add(object []byte, line int) error {
	object = nullNonFinite(object, line, r.sink)
	warnOfLostLetters(string(object), line, r.sink)
	if !json.Valid(object) {
		if valueLength(object) == 0 {
			return Unreadable("the JSON object on line %d is never closed", line)
		}
		return Unreadable("line %d is not valid JSON: %v", line, json.Unmarshal(object, new(any)))
	}
	r.cells = r.cells[:0]
	for key, rest := cutValue(object[1:]); len(key) > 0; key, rest = cutValue(rest) {
		var value []byte
		value, rest = cutValue(rest)
		if err := r.addMember(unquote(key), value, line); err != nil {
			return err
		}
	}
	return r.sink.Add(Row{Line: line, Cells: r.cells})
}

// cutValue takes the next key or value from inside a valid object. It is empty at the closing brace.
func cutValue(members []byte) (value, rest []byte) {
	members = bytes.TrimLeft(members, ",: \t\r\n")
	end := bytes.IndexAny(members, ",} \t\r\n")
	if first := members[0]; first == '"' || first == '{' || first == '[' {
		end = valueLength(members)
	}
	return members[:end], members[end:]
}

func unquote(quoted []byte) (text string) {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return string(quoted[1 : len(quoted)-1])
	}
	_ = json.Unmarshal(quoted, &text) // it is known to be valid
	return text
}

func (r *objectReader) addMember(key string, value []byte, line int) (err error) {
	if len(key) > maxKeyBytes {
		return TooLarge("line %d has a key of more than %d bytes", line, maxKeyBytes)
	}
	column, known := r.columns[key]
	if !known {
		if column = len(r.keys); column >= r.options.MaxColumns {
			return r.options.TooWide()
		}
		r.columns[key], r.keys = column, append(r.keys, normalize(key))
	}
	if column < len(r.cells) && r.cells[column].Text != "" {
		r.sink.Warn("REPEATED_KEY", line, fmt.Sprintf("Line %d has the key %.40q twice; the last value was kept.", line, key))
	}
	r.cells, err = r.options.place(r.cells, column, jsonCell(value))
	return err
}

func jsonCell(value []byte) Cell {
	switch value[0] {
	case 'n':
		return Cell{}
	case 't', 'f':
		return Cell{Text: string(value)}
	case '"':
		return Cell{Text: normalize(unquote(value))}
	case '{', '[':
		var compact bytes.Buffer
		_ = json.Compact(&compact, value)
		return Cell{Text: compact.String(), Kind: JSON}
	default:
		return Cell{Text: string(value), Kind: Number}
	}
}

// nullNonFinite replaces the NaN and Infinity that Python writes, and JSON lacks, with null.
func nullNonFinite(object []byte, line int, sink Sink) []byte {
	if !bytes.Contains(object, []byte("NaN")) && !bytes.Contains(object, []byte("Infinity")) {
		return object
	}
	return stringOrNonFinite.ReplaceAllFunc(object, func(match []byte) []byte {
		if match[0] == '"' {
			return match
		}
		sink.Warn("MISSING_VALUES", line, fmt.Sprintf("Line %d has %s, which was read as no value.", line, match))
		return []byte("null")
	})
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)
