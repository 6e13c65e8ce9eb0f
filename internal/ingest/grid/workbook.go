package grid

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	"quern/internal/ingest/literal"
)

const (
	maxSheets = 500
	maxStyles = 1 << 17
)

// workbook is what the sheets of an XLSX or XLS file share.
type workbook struct {
	options  Options
	sink     Sink
	from1904 bool
	formats  map[int]numberFormat // the workbook's own, by id
	styles   []int                // each style's format id
	strings  *stringTable
}

func newWorkbook(options Options, sink Sink) (*workbook, error) {
	table, err := newStringTable(options.ScratchDir)
	return &workbook{options: options, sink: sink, formats: map[int]numberFormat{}, strings: table}, err
}

// numberFormat is what a cell's display says about its number: a workbook has no other mark of a date.
type numberFormat struct {
	date, clock, elapsed bool
	padding              int // 00000 shows 420 as 00420
}

var (
	formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|e[+-]`)
	elapsedUnit    = regexp.MustCompile(`\[(h+|m+|s+)\]`)
)

func parseFormat(code string) numberFormat {
	code = strings.ToLower(code)
	if len(code) > 1 && len(code) < 40 && strings.Trim(code, "0") == "" {
		return numberFormat{padding: len(code)}
	}
	bare := formatLiterals.ReplaceAllString(code, "")
	clock := strings.ContainsAny(bare, "hs")
	return numberFormat{
		date:    strings.ContainsAny(bare, "yd") || strings.Contains(bare, "m") && !clock,
		clock:   clock,
		elapsed: elapsedUnit.MatchString(code),
	}
}

func (w *workbook) format(style int) numberFormat {
	if style < 0 || style >= len(w.styles) {
		return numberFormat{}
	}
	id := w.styles[style]
	if own, ok := w.formats[id]; ok {
		return own
	}
	return numberFormat{
		date:    id >= 14 && id <= 17 || id == 22 || id >= 27 && id <= 31 || id >= 34 && id <= 36 || id >= 50 && id <= 58,
		clock:   id >= 18 && id <= 22 || id == 32 || id == 33 || id == 45 || id == 47,
		elapsed: id == 46,
	}
}

// numberCell spells a stored number as the date, time or code that its style shows.
func (w *workbook) numberCell(number float64, style int) Cell {
	format := w.format(style)
	moment, isMoment := literal.FromSerial(number, w.from1904)
	switch {
	case math.IsNaN(number) || math.IsInf(number, 0):
		return Cell{Text: "#NUM!"}
	case format.isLength(number):
		return elapsedCell(number)
	case format.clock && !format.date && number >= 0 && number < 1:
		return Cell{Text: moment.Format("15:04:05.999")}
	case isMoment && format.date && !format.clock && number == math.Trunc(number):
		return Cell{Text: moment.Format(time.DateOnly)}
	case isMoment && (format.date || format.clock):
		return Cell{Text: moment.Format("2006-01-02 15:04:05.999")}
	case format.padding > 0 && number >= 0 && number < 1e15 && number == math.Trunc(number):
		return Cell{Text: fmt.Sprintf("%0*d", format.padding, int64(number))}
	case number != 0 && (math.Abs(number) < 1e-9 || math.Abs(number) >= 1e18):
		return Cell{Text: strconv.FormatFloat(number, 'e', -1, 64), Kind: Number}
	default:
		return Cell{Text: strconv.FormatFloat(number, 'f', -1, 64), Kind: Number}
	}
}

// isLength reports whether days is a length of time. Under h:mm, a few days are a sum of hours, and many are a date.
func (f numberFormat) isLength(days float64) bool {
	const mostUnderClock, most = 1000, 100_000
	if f.elapsed {
		return math.Abs(days) < most
	}
	return f.clock && !f.date && (days < 0 || days >= 1) && math.Abs(days) < mostUnderClock
}

func elapsedCell(days float64) Cell {
	millis := int64(math.Round(math.Abs(days) * 86_400_000))
	text := fmt.Sprintf("%02d:%02d:%02d", millis/3_600_000, millis/60_000%60, millis/1000%60)
	if millis%1000 != 0 {
		text += fmt.Sprintf(".%03d", millis%1000)
	}
	if days < 0 {
		text = "-" + text
	}
	return Cell{Text: text, Kind: Elapsed}
}

func (w *workbook) warnMerged(firstLine, lastLine int) {
	if lastLine > firstLine {
		w.sink.Warn("MERGED_CELLS", firstLine, fmt.Sprintf(
			"Rows %d to %d share a merged cell; only row %d has its value.", firstLine, lastLine, firstLine))
	}
}

// stringTable holds a workbook's shared strings: the first few megabytes in memory, the rest on disk.
type stringTable struct {
	first     []string
	firstSize int

	texts, index             *os.File // index has an offset and a length for each text
	textsWriter, indexWriter *bufio.Writer
	spilled, spilledSize     int64
}

const stringTableMemory = 16 << 20

func newStringTable(dir string) (*stringTable, error) {
	texts, err := ScratchFile(dir)
	if err != nil {
		return nil, err
	}
	index, err := ScratchFile(dir)
	if err != nil {
		_ = texts.Close()
		return nil, err
	}
	return &stringTable{texts: texts, index: index, textsWriter: bufio.NewWriter(texts), indexWriter: bufio.NewWriter(index)}, nil
}

// add appends a string. A failure to write shows in flush.
func (t *stringTable) add(text string) {
	text = textCell(text).Text
	if t.firstSize < stringTableMemory {
		t.first, t.firstSize = append(t.first, text), t.firstSize+len(text)+16
		return
	}
	entry := binary.LittleEndian.AppendUint64(t.indexWriter.AvailableBuffer(), uint64(t.spilledSize))
	_, _ = t.indexWriter.Write(binary.LittleEndian.AppendUint32(entry, uint32(len(text))))
	_, _ = t.textsWriter.WriteString(text)
	t.spilled, t.spilledSize = t.spilled+1, t.spilledSize+int64(len(text))
}

func (t *stringTable) flush() error {
	if err := t.textsWriter.Flush(); err != nil {
		return err
	}
	return t.indexWriter.Flush()
}

func (t *stringTable) cell(i int) (Cell, error) {
	if i < 0 || int64(i) >= int64(len(t.first))+t.spilled {
		return Cell{}, Unreadable("the workbook is damaged (a cell refers to a text that is not there)")
	}
	if i < len(t.first) {
		return Cell{Text: t.first[i]}, nil
	}
	var entry [12]byte
	if _, err := t.index.ReadAt(entry[:], int64(i-len(t.first))*int64(len(entry))); err != nil {
		return Cell{}, err
	}
	text := make([]byte, binary.LittleEndian.Uint32(entry[8:]))
	_, err := t.texts.ReadAt(text, int64(binary.LittleEndian.Uint64(entry[:])))
	return Cell{Text: string(text)}, err
}

func (t *stringTable) close() {
	_ = t.texts.Close()
	_ = t.index.Close()
}
