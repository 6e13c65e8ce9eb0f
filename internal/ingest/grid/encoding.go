package grid

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/wlynxg/chardet"
	"github.com/wlynxg/chardet/consts"
	"github.com/wlynxg/chardet/lookup"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// encodingAliases are the detector's names that x/text knows by others.
var encodingAliases = map[string]string{"utf-8-sig": "utf-8", "cp932": "shift_jis", "cp949": "euc-kr"}

// decodeText gives the file as valid UTF-8, from the chosen encoding or else the detected one.
func decodeText(file *io.SectionReader, chosen string, sink Sink) (io.Reader, error) {
	if chosen != "" {
		known, err := namedEncoding(chosen)
		if err != nil {
			return nil, err
		}
		return transform.NewReader(reread(file), unicode.BOMOverride(known.NewDecoder())), nil
	}
	name, err := detectEncoding(file)
	if err != nil {
		return nil, err
	}
	known, err := namedEncoding(name)
	if err != nil {
		return nil, Unreadable("it is neither text in a known encoding nor a workbook; if it is text, save it as UTF-8")
	}
	if !strings.HasPrefix(name, "UTF-") {
		sink.Warn("ENCODING_GUESSED", 0, fmt.Sprintf(
			"The file is not UTF-8 and was read as %s. If letters look wrong, set the encoding or save the file as UTF-8.", name))
	}
	return known.NewDecoder().Reader(reread(file)), nil
}

// detectEncoding shows the detector the file's start, and the place where it stops being UTF-8. A file that never
// does is UTF-8: the detector needs six accented letters to say so, and takes a lone "Köln" for Latin-1.
func detectEncoding(file *io.SectionReader) (string, error) {
	const window = 32 << 10
	valid, err := io.Copy(io.Discard, transform.NewReader(reread(file), encoding.UTF8Validator))
	if err != nil && !errors.Is(err, encoding.ErrInvalidUTF8) {
		return "", fmt.Errorf("read the text: %w", err)
	}
	sample, err := io.ReadAll(io.MultiReader(io.NewSectionReader(file, 0, window), io.NewSectionReader(file, max(window, valid), window)))
	if err != nil {
		return "", fmt.Errorf("read the text: %w", err)
	}
	detector := chardet.NewUniversalDetector(consts.AllLangFilter)
	detector.MinimumThreshold = 0 // a poor guess can be corrected, and a refused file cannot
	for line := range bytes.Lines(sample) {
		detector.Feed(line)
	}
	name := detector.GetResult().Charset
	if valid == file.Size() && !slices.Contains([]string{"UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"}, name) {
		return "UTF-8", nil
	}
	return name, nil
}

func namedEncoding(name string) (encoding.Encoding, error) {
	label := cmp.Or(encodingAliases[strings.ToLower(name)], name)
	if known, err := htmlindex.Get(label); err == nil {
		return known, nil
	}
	if known, _ := lookup.LookupEncoding(label); known != nil {
		return known, nil
	}
	return nil, Unreadable("%q is not a known encoding; try utf-8, windows-1252 or shift_jis", name)
}

func reread(file *io.SectionReader) io.Reader { return io.NewSectionReader(file, 0, file.Size()) }

// warnOfLostLetters tells of the mark that a decoder puts in place of bytes that it cannot read.
func warnOfLostLetters(text string, line int, sink Sink) {
	if strings.Contains(text, "\ufffd") {
		sink.Warn("ENCODING_MIXED", line, fmt.Sprintf(
			"Line %d has letters that could not be read, shown as \ufffd. Set the encoding, or save the file as UTF-8.", line))
	}
}
