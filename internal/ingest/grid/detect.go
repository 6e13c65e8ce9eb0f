package grid

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

const (
	sniffBytes    = 256 << 10
	byteOrderMark = "\ufeff"
)

// foreignFormats are files that people send by mistake, by their first bytes.
var foreignFormats = map[string]string{
	"%PDF-": "a PDF", "\x89PNG": "an image", "\xff\xd8\xff": "an image", "GIF89a": "an image",
	"SQLite format 3": "a SQLite database", "7z\xbc\xaf": "an archive", "Rar!\x1a": "an archive",
	"\x28\xb5\x2f\xfd": "an archive", "\xfd7zXZ": "an archive", "ARROW1": "an Arrow file", "\x7fELF": "a program",
}

var (
	jsonStart   = regexp.MustCompile(`^\s*((` + "```" + `|//|# ).*\s*)*(\[\s*)?\{\s*("|\})`)
	markupStart = regexp.MustCompile(`(?i)^\s*<(\?xml|!doctype|html|table|head|body|meta)\b`)
)

// Read gives the file's sheets to sink. The content decides the format, as extensions are often wrong.
func Read(file *io.SectionReader, options Options, sink Sink) error {
	head := make([]byte, 16)
	n, _ := file.ReadAt(head, 0)
	head = head[:n]
	for magic, name := range foreignFormats {
		if bytes.HasPrefix(head, []byte(magic)) {
			return Unreadable("it is %s; send CSV, TSV, XLSX, XLS, Parquet or JSON lines", name)
		}
	}
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return readXLSX(file, options, sink)
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0")):
		return readXLS(file, options, sink)
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		return readGzip(file, options, sink)
	default:
		return readText(file, options, sink)
	}
}

func readGzip(file *io.SectionReader, options Options, sink Sink) error {
	unpacked, err := ScratchFile(options.ScratchDir)
	if err != nil {
		return err
	}
	defer unpacked.Close() //nolint:errcheck // scratch
	packed, err := gzip.NewReader(file)
	if err != nil {
		return damaged("gzip file", err)
	}
	size, err := io.Copy(unpacked, io.LimitReader(packed, options.MaxUnpackedBytes+1))
	if err != nil {
		return damaged("gzip file", err)
	}
	if size > options.MaxUnpackedBytes {
		return options.TooLargeUnpacked()
	}
	return readText(io.NewSectionReader(unpacked, 0, size), options, sink)
}

func readText(file *io.SectionReader, options Options, sink Sink) error {
	var sheet Sheet
	if options.Inherited && options.Encoding != "" && isPlainlyUTF8(file) {
		known, _ := namedEncoding(options.Encoding)
		options.Encoding, sheet.EncodingDropped = "", known != unicode.UTF8
	}
	decoded, err := decodeText(file, options.Encoding, sink)
	if err != nil {
		return err
	}
	text := bufio.NewReaderSize(decoded, sniffBytes)
	if mark, _ := text.Peek(len(byteOrderMark)); string(mark) == byteOrderMark {
		_, _ = text.Discard(len(mark))
	}
	head, _ := text.Peek(sniffBytes)
	switch {
	case isBinary(head):
		return Unreadable("it is neither text nor a workbook; send CSV, TSV, XLSX, XLS, Parquet or JSON lines")
	case jsonStart.Match(head):
		return readJSON(text, sheet, options, sink)
	case markupStart.Match(head):
		return Unreadable("it is HTML or XML; open it in a spreadsheet and save it as XLSX or CSV")
	default:
		return readDelimited(text, sheet, options, sink)
	}
}

// isPlainlyUTF8 reports whether the file is UTF-8 and has letters that another encoding would garble.
func isPlainlyUTF8(file *io.SectionReader) bool {
	text, accented := bufio.NewReader(reread(file)), false
	for {
		r, size, err := text.ReadRune()
		if err != nil || r == utf8.RuneError && size == 1 {
			return accented && errors.Is(err, io.EOF)
		}
		accented = accented || size > 1
	}
}

// isBinary looks for control characters other than those that exports leave in text.
func isBinary(head []byte) bool {
	controls := 0
	for _, b := range head {
		if b > 0 && b < '\t' || b > '\r' && b < 0x1a {
			controls++
		}
	}
	return controls > 2 && controls*50 > len(head)
}

// ScratchFile makes a file that has no name, so it vanishes when it is closed or the process dies.
func ScratchFile(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, ".scratch-*")
	if err != nil {
		return nil, err
	}
	return file, os.Remove(file.Name())
}

// damaged blames a decoder's failure on the file, unless it already has a cause or is the disk's.
func damaged(format string, err error) error {
	_, explained := errors.AsType[*Error](err)
	_, system := errors.AsType[*os.PathError](err)
	if err == nil || explained || system {
		return err
	}
	return Unreadable("the %s is damaged or cut short (%v)", format, err)
}
