// Package files reads, writes and inspects a working directory's files on behalf of a model.
package files

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"quern/planner/internal/clip"
)

const (
	defaultLines = 200
	maxLineBytes = 2000
)

// ReadLines skips offset lines, then numbers up to limit lines within a clip.Cost of room, and says where to go on.
func ReadLines(content io.Reader, offset, limit, room int) (string, error) {
	reader := bufio.NewReaderSize(content, 4*maxLineBytes)
	if head, _ := reader.Peek(4 * maxLineBytes); bytes.IndexByte(head, 0) >= 0 || bytes.HasPrefix(head, []byte("%PDF-")) {
		return "", errors.New("it is not a UTF-8 text file: open it in a step, or look at it if it is an image or a PDF")
	}
	if offset = max(offset, 0); limit <= 0 {
		limit = defaultLines
	}
	var text strings.Builder
	for number := 1; ; number++ {
		line, err := readLine(reader, min(maxLineBytes, room/2))
		if errors.Is(err, io.EOF) {
			return text.String() + fmt.Sprintf("(the file ends after line %d)", number-1), nil
		} else if err != nil {
			return "", err
		}
		if number <= offset {
			continue
		}
		line = fmt.Sprintf("%d: %s\n", number, line)
		if room -= clip.Cost(line); number-offset > limit || room < 0 && text.Len() > 0 {
			return text.String() + fmt.Sprintf("(more follows at offset %d)", number-1), nil
		}
		text.WriteString(line)
	}
}

// readLine keeps the start of a line of any length.
func readLine(reader *bufio.Reader, keep int) (string, error) {
	start, more, err := reader.ReadLine()
	line := strings.ToValidUTF8(string(start[:min(len(start), keep)]), "\uFFFD")
	if len(start) > keep {
		line += "… (line cut)"
	}
	for skipErr := error(nil); more && skipErr == nil; {
		_, more, skipErr = reader.ReadLine()
	}
	return line, err
}
