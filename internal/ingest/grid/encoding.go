package grid

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// byteOrderMarks is in order of length, as UTF-32's mark starts with UTF-16's.
var byteOrderMarks = []struct {
	mark     string
	encoding encoding.Encoding
}{
	{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
	{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
	{"\xef\xbb\xbf", encoding.Nop},
	{"\xff\xfe", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
	{"\xfe\xff", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
}

// decodeText gives the file as UTF-8 with no byte order mark. A UTF-8 file may still hold stray bytes: see mendUTF8.
func decodeText(file *io.SectionReader, chosen string, sink Sink) (io.Reader, error) {
	from := func(offset int) io.Reader { return io.NewSectionReader(file, int64(offset), file.Size()) }
	head := make([]byte, 4096)
	n, _ := file.ReadAt(head, 0)
	for _, bom := range byteOrderMarks {
		if bytes.HasPrefix(head[:n], []byte(bom.mark)) {
			return bom.encoding.NewDecoder().Reader(from(len(bom.mark))), nil
		}
	}
	if chosen != "" {
		known, err := namedEncoding(chosen)
		if err != nil {
			return nil, err
		}
		return known.NewDecoder().Reader(from(0)), nil
	}
	if order, ok := utf16Order(head[:n]); ok {
		return unicode.UTF16(order, unicode.IgnoreBOM).NewDecoder().Reader(from(0)), nil
	}
	sample, err := sampleForeignText(from(0))
	if err != nil || sample == nil {
		return from(0), err
	}
	guess := guessCodePage(sample)
	sink.Warn("ENCODING_GUESSED", 0, fmt.Sprintf(
		"The file is not UTF-8 and was read as %s. If letters look wrong, set the encoding or save the file as UTF-8.", guess.name))
	return guess.encoding.NewDecoder().Reader(from(0)), nil
}

func namedEncoding(name string) (encoding.Encoding, error) {
	if known, err := htmlindex.Get(name); err == nil {
		return known, nil
	}
	if known, err := ianaindex.IANA.Encoding(name); err == nil && known != nil {
		return known, nil
	}
	return nil, Unreadable("%q is not a known encoding; try utf-8, windows-1252 or shift_jis", name)
}

// utf16Order knows UTF-16 with no mark by the zero byte that each ASCII character has on one side.
func utf16Order(head []byte) (order unicode.Endianness, ok bool) {
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	most, least := max(zeros[0], zeros[1]), min(zeros[0], zeros[1])
	if zeros[0] > zeros[1] {
		return unicode.BigEndian, most*10 > len(head) && most > least*8
	}
	return unicode.LittleEndian, most*10 > len(head) && most > least*8
}

// sampleForeignText reads the whole file. It returns nil for UTF-8, even with a few stray bytes,
// and otherwise lines that show the encoding.
func sampleForeignText(file io.Reader) (sample []byte, err error) {
	lines := bufio.NewReaderSize(file, 1<<20)
	var valid, invalid int
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var line []byte
		line, err = lines.ReadSlice('\n')
		good, bad := countSequences(line)
		valid, invalid = valid+good, invalid+bad
		if bad > 0 && len(sample) < 32<<10 {
			start := max(0, bytes.IndexFunc(line, func(r rune) bool { return r >= utf8.RuneSelf })-8)
			sample = append(append(sample, line[start:min(len(line), start+4096)]...), '\n')
		}
	}
	if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if invalid <= valid/2 {
		return nil, nil
	}
	return sample, nil
}

// countSequences counts the multi-byte UTF-8 characters in line, and the bytes that belong to none.
func countSequences(line []byte) (valid, invalid int) {
	for i := 0; i < len(line); i++ {
		if line[i] < utf8.RuneSelf {
			continue
		}
		if _, size := utf8.DecodeRune(line[i:]); size > 1 {
			valid, i = valid+1, i+size-1
		} else {
			invalid++
		}
	}
	return valid, invalid
}

// mendUTF8 reads the stray bytes of a UTF-8 text as Windows-1252, which is what pasting files together leaves.
func mendUTF8(text string, line int, sink Sink) string {
	if utf8.ValidString(text) {
		return text
	}
	sink.Warn("ENCODING_MIXED", line, fmt.Sprintf("Line %d has bytes that are not UTF-8; they were read as windows-1252.", line))
	var mended strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			r = charmap.Windows1252.DecodeByte(text[0])
		}
		mended.WriteRune(r)
		text = text[size:]
	}
	return mended.String()
}
