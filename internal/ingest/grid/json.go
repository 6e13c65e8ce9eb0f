package grid

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

// objectReader turns JSON objects into rows, with a column for each key in the order first seen.
type objectReader struct {
	options Options
	sink    Sink
	keys    []string
	columns map[string]int
	cells   []Cell
}

// readJSON reads objects that follow one another, on one line each or not, bare or in one array.
func readJSON(text *bufio.Reader, options Options, sink Sink) error {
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
	return sink.EndSheet(Sheet{Keys: r.keys})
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
		advance = objectLength(data)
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

// objectLength finds the brace that closes the object, or the line end that breaks one of its strings. 0 means neither.
func objectLength(data []byte) int {
	depth, inString := 0, false
	for i := 0; i < len(data); i++ {
		switch b := data[i]; {
		case inString && b == '\\':
			i++
		case inString && b == '\n':
			return i
		case b == '"':
			inString = !inString
		case !inString && b == '{':
			depth++
		case !inString && b == '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}

func (r *objectReader) add(object []byte, line int) error {
	r.cells = r.cells[:0]
	decoder := json.NewDecoder(strings.NewReader(mendUTF8(string(nullNonFinite(object, line, r.sink)), line, r.sink)))
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		err = r.readMember(decoder, line)
	}
	if err == nil {
		_, err = decoder.Token()
	}
	if _, explained := errors.AsType[*Error](err); explained {
		return err
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return Unreadable("the JSON object on line %d is never closed", line)
	} else if err != nil {
		return Unreadable("line %d is not valid JSON: %v", line, err)
	}
	return r.sink.Add(Row{Line: line, Cells: r.cells})
}

func (r *objectReader) readMember(decoder *json.Decoder, line int) error {
	token, err := decoder.Token()
	if err != nil {
		return err
	}
	var value json.RawMessage
	if err := decoder.Decode(&value); err != nil {
		return err
	}
	key, _ := token.(string)
	column, known := r.columns[key]
	if !known {
		if column = len(r.keys); column >= r.options.MaxColumns {
			return r.options.TooWide()
		}
		r.columns[key], r.keys = column, append(r.keys, fmt.Sprintf("%.1000s", normalize(key)))
	}
	if column < len(r.cells) && r.cells[column].Text != "" {
		r.sink.Warn("REPEATED_KEY", line, fmt.Sprintf("Line %d has the key %.40q twice; the last value was kept.", line, key))
	}
	r.cells, err = r.options.place(r.cells, column, jsonCell(value))
	return err
}

func jsonCell(value json.RawMessage) Cell {
	switch value[0] {
	case 'n':
		return Cell{}
	case 't', 'f':
		return Cell{Text: string(value)}
	case '"':
		var text string
		_ = json.Unmarshal(value, &text) // the decoder has checked it
		return Cell{Text: normalize(text)}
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
