package frame

import (
	"time"
	"unsafe"
)

// vector holds one column in Arrow's memory layout, so that writing it copies little.
// Its type decides which one of ints, floats and offsets with data is in use.
type vector struct {
	kind   Type
	length int
	nulls  []byte // a set bit is a null; bits past the end are clear

	ints    []int64 // integers, booleans, days, microseconds, and narrow decimals times 10^scale
	floats  []float64
	offsets []int32 // string i is data[offsets[i]:offsets[i+1]]; nil unless the values are strings
	data    []byte

	decimal decimalShape
	zone    *time.Location // set only by Frame.local
}

func newVector(kind Type) vector {
	v := vector{kind: kind}
	if kind.textual() || kind == Bytes {
		v.offsets = []int32{0}
	}
	return v
}

func (v *vector) isNull(row int) bool {
	return row>>3 < len(v.nulls) && v.nulls[row>>3]&(1<<(row&7)) != 0
}

func (v *vector) bytesAt(row int) []byte { return v.data[v.offsets[row]:v.offsets[row+1]] }

func (v *vector) size() int64 {
	return int64(8*(len(v.ints)+len(v.floats)) + 4*len(v.offsets) + len(v.data) + len(v.nulls))
}

func (v *vector) pushInt(n int64) {
	v.ints = append(reserve(v.ints, 1), n)
	v.length++
}

func (v *vector) pushFloat(x float64) {
	v.floats = append(reserve(v.floats, 1), x)
	v.length++
}

func (v *vector) pushBytes(b []byte) {
	v.data = append(reserve(v.data, len(b)), b...)
	v.offsets = append(reserve(v.offsets, 1), int32(len(v.data)))
	v.length++
}

func (v *vector) pushNull() {
	for v.length>>3 >= len(v.nulls) {
		v.nulls = append(v.nulls, 0)
	}
	v.nulls[v.length>>3] |= 1 << (v.length & 7)
	switch {
	case v.offsets != nil:
		v.pushBytes(nil)
	case v.kind == Float:
		v.pushFloat(0)
	default:
		v.pushInt(0)
	}
}

// reserve makes room for n more by doubling. Append alone grows a large slice by a quarter, and so copies it five times over.
func reserve[T any](s []T, n int) []T {
	if len(s)+n <= cap(s) {
		return s
	}
	return append(make([]T, 0, max(2*cap(s), len(s)+n, 8)), s...)
}

// viewBytes and viewString convert without copying. The result must be neither changed nor kept.
func viewBytes(s string) []byte  { return unsafe.Slice(unsafe.StringData(s), len(s)) }
func viewString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// expect makes room for a known number of values.
func (v *vector) expect(rows int) {
	switch {
	case v.offsets != nil:
		v.offsets = reserve(v.offsets, rows)
	case v.kind == Float:
		v.floats = reserve(v.floats, rows)
	default:
		v.ints = reserve(v.ints, rows)
	}
}
