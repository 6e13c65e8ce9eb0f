package grid

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"unicode/utf16"
)

// The records of an XLS file (BIFF8) that carry values.
const (
	recordFormula      = 0x0006
	recordEOF          = 0x000a
	recordDateMode     = 0x0022
	recordPassword     = 0x002f
	recordContinue     = 0x003c
	recordSheet        = 0x0085
	recordMultiRK      = 0x00bd
	recordStyle        = 0x00e0
	recordMerged       = 0x00e5
	recordStrings      = 0x00fc
	recordSharedString = 0x00fd
	recordNumber       = 0x0203
	recordLabel        = 0x0204
	recordBoolOrError  = 0x0205
	recordFormulaText  = 0x0207
	recordRK           = 0x027e
	recordFormat       = 0x041e
	recordBOF          = 0x0809
)

// recordReader reads BIFF records and the fields in them. After a failure, err is set and fields read as zero.
type recordReader struct {
	stream *bufio.Reader
	offset int64 // of the next record
	kind   uint16
	body   []byte // the unread part of the current record
	buffer [1 << 16]byte
	err    error
}

func (r *recordReader) next() bool {
	var header [4]byte
	if r.err == nil {
		_, r.err = io.ReadFull(r.stream, header[:])
	}
	r.kind, r.body = binary.LittleEndian.Uint16(header[:]), r.buffer[:binary.LittleEndian.Uint16(header[2:])]
	if r.err == nil {
		_, r.err = io.ReadFull(r.stream, r.body)
	}
	r.offset += int64(len(header) + len(r.body))
	return r.err == nil
}

// proceed moves on to the continuation of a record that is used up.
func (r *recordReader) proceed() {
	if r.next() && r.kind != recordContinue {
		r.err = errors.New("a record is too short")
	}
}

// uint reads a little-endian number of size bytes.
func (r *recordReader) uint(size int) (value uint64) {
	for i := range size {
		for len(r.body) == 0 && r.err == nil {
			r.proceed()
		}
		if r.err != nil {
			return 0
		}
		value |= uint64(r.body[0]) << (8 * i)
		r.body = r.body[1:]
	}
	return value
}

func (r *recordReader) int(size int) int { return int(r.uint(size)) }

// text reads a string whose length takes lengthSize bytes. Where it runs on into the next record,
// that record says anew whether characters take one byte or two.
func (r *recordReader) text(lengthSize int) string {
	const wide, phonetic, rich = 1, 4, 8
	length, flags, trailing := r.int(lengthSize), r.int(1), 0
	if flags&rich != 0 {
		trailing += 4 * r.int(2)
	}
	if flags&phonetic != 0 {
		trailing += r.int(4)
	}
	units := make([]uint16, 0, min(length, 256))
	for len(units) < length && r.err == nil {
		if len(r.body) == 0 {
			flags = r.int(1)
		}
		units = append(units, uint16(r.uint(1+flags&wide)))
	}
	for ; trailing > 0 && r.err == nil; trailing-- {
		r.uint(1)
	}
	return string(utf16.Decode(units))
}

// packedNumber reads an RK value: 30 bits of an integer or of a double, perhaps in hundredths.
func (r *recordReader) packedNumber() float64 {
	const hundredths, integer = 1, 2
	packed := r.uint(4)
	number := math.Float64frombits(packed &^ 3 << 32)
	if packed&integer != 0 {
		number = float64(int32(packed) >> 2)
	}
	if packed&hundredths != 0 {
		return number / 100
	}
	return number
}
