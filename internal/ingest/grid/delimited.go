package grid

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([[:ascii:]])"?[,;\t]*(\r\n|\r|\n)`)

func readDelimited(text *bufio.Reader, sheet Sheet, options Options, sink Sink) error {
	head, _ := text.Peek(sniffBytes)
	separator, line := options.Separator, 1
	if options.Inherited && separator != 0 && scoreSeparator(head, separator) == 0 && guessSeparator(head) != 0 {
		separator, sheet.SeparatorDropped = 0, true
	}
	if declared := separatorLine.FindSubmatch(head); declared != nil {
		if separator == 0 {
			separator = declared[1][0]
		}
		_, _ = text.Discard(len(declared[0]))
		line++
	} else if separator == 0 {
		separator = guessSeparator(head)
	}
	records := newRecordScanner(text, separator, options.MaxColumns)
	var cells []Cell
	for ; records.Scan(); line += records.lines {
		if records.tooWide {
			return options.TooWide()
		}
		if records.strayQuote {
			sink.Warn("STRAY_QUOTE", line, fmt.Sprintf(
				"Line %d has a quote that does not close its cell; it was kept as text. Check that row's columns.", line))
		}
		cells = records.cells(cells[:0], line, sink)
		if err := sink.Add(Row{Line: line, Cells: cells}); err != nil {
			return err
		}
	}
	if errors.Is(records.Err(), bufio.ErrTooLong) {
		return rowTooLong(line)
	} else if records.Err() != nil {
		return records.Err()
	}
	sheet.Separator = separator
	return sink.EndSheet(sheet)
}

// recordScanner splits text into records. The libraries would change or lose what people send:
//   - encoding/csv reads a file with CR line ends as one line, rewrites CRLF inside a cell, and knows no \" escape.
//     It either refuses a quote that is never closed or, with LazyQuotes, puts the rows after it into one cell unannounced.
//   - DuckDB's read_csv wants one width for all rows, and gives no line numbers for the rows that it keeps,
//     which the warnings and the header_row correction are stated in.
type recordScanner struct {
	*bufio.Scanner
	separator byte
	maxFields int

	// The current record.
	content    []byte
	fields     []field
	lines      int
	strayQuote bool
	tooWide    bool
}

type field struct {
	end    int // in content
	quoted bool
}

func newRecordScanner(text io.Reader, separator byte, maxFields int) *recordScanner {
	s := &recordScanner{Scanner: bufio.NewScanner(fullReader{text}), separator: separator, maxFields: maxFields}
	s.Buffer(make([]byte, 64<<10), MaxRowBytes)
	s.Split(s.split)
	return s
}

// fullReader fills the scanner's buffer, so that a long record is parsed again only when the buffer doubles.
type fullReader struct{ io.Reader }

func (r fullReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(r.Reader, p)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = io.EOF
	}
	return n, err
}

func (s *recordScanner) cells(cells []Cell, line int, sink Sink) []Cell {
	content, start := string(s.content), 0
	warnOfLostLetters(content, line, sink)
	for _, f := range s.fields {
		text := content[start:f.end]
		start = f.end
		cell := textCell(text)
		cell.Quoted = f.quoted
		if f.quoted && cell.Text != "" && len(cell.Text) != len(text) {
			cell.Text = normalize(text) // spaces inside quotes are meant
		}
		// ="00420" is how exports keep a spreadsheet from dropping the zeros.
		if t := cell.Text; len(t) > 2 && t[:2] == `="` && strings.IndexByte(t[2:], '"') == len(t)-3 {
			cell.Text = t[2 : len(t)-1]
		}
		cells = append(cells, cell)
	}
	return cells
}

// split is a bufio.SplitFunc that parses one record.
func (s *recordScanner) split(data []byte, atEOF bool) (advance int, token []byte, err error) {
	if len(data) == 0 || atEOF && string(data) == "\x1a" { // DOS ends files with Ctrl-Z
		return 0, nil, nil
	}
	s.content, s.fields, s.lines, s.strayQuote, s.tooWide = s.content[:0], s.fields[:0], 1, false, false
	for at := 0; ; at++ {
		at += s.readField(data[at:], atEOF)
		switch {
		case !atEOF && at >= len(data)-1: // the next byte may be the LF of a CRLF
			return 0, nil, nil
		case at == len(data):
			return at, data[:0], nil
		case bytes.HasPrefix(data[at:], []byte("\r\n")):
			return at + 2, data[:0], nil
		case data[at] == '\r' || data[at] == '\n':
			return at + 1, data[:0], nil
		}
	}
}

// readField takes one field from the start of data and returns its length.
func (s *recordScanner) readField(data []byte, atEOF bool) int {
	start, opening := len(s.content), s.skipSpaces(data, 0)
	if opening < len(data) && data[opening] == '"' {
		for _, backslashes := range [...]bool{false, true} {
			end, closed := s.readQuoted(data, opening+1, backslashes)
			if closed || end == len(data) && !atEOF {
				s.lines += countLineEnds(data[:end])
				s.endField(start, true)
				return end
			}
			s.content = s.content[:start]
		}
		s.strayQuote = true
	}
	end := 0
	for end < len(data) && !s.endsField(data[end]) {
		end++
	}
	s.content = append(s.content, data[:end]...)
	s.endField(start, false)
	return end
}

// readQuoted reads up to the closing quote, which only counts as one if the field ends there.
func (s *recordScanner) readQuoted(data []byte, at int, backslashes bool) (end int, closed bool) {
	for ; at < len(data); at++ {
		escape := data[at] == '"' && !backslashes || data[at] == '\\' && backslashes
		switch {
		case escape && at+1 < len(data) && (data[at+1] == '"' || backslashes && data[at+1] == '\\'):
			at++
		case data[at] == '"':
			end = s.skipSpaces(data, at+1)
			return end, end == len(data) || s.endsField(data[end])
		}
		s.content = append(s.content, data[at])
	}
	return len(data), false
}

func (s *recordScanner) endField(start int, quoted bool) {
	if len(s.fields) < s.maxFields {
		s.fields = append(s.fields, field{end: len(s.content), quoted: quoted})
	} else if len(s.content) > start {
		s.tooWide = true
	}
}

func (s *recordScanner) endsField(b byte) bool {
	return b == '\n' || b == '\r' || b == s.separator && b != 0
}

func (s *recordScanner) skipSpaces(data []byte, at int) int {
	for at < len(data) && data[at] == ' ' && s.separator != ' ' {
		at++
	}
	return at
}

func countLineEnds(text []byte) (count int) {
	for i, b := range text {
		if b == '\r' || b == '\n' && (i == 0 || text[i-1] != '\r') {
			count++
		}
	}
	return count
}
