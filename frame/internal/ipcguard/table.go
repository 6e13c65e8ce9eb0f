package ipcguard

import (
	"iter"

	flatbuffers "github.com/google/flatbuffers/go"
)

// table reads a flatbuffer by slot number, with the calls that Arrow's generated (and internal) code makes,
// so that both see the same values.
type table struct{ *flatbuffers.Table }

func root(buffer []byte) table {
	return table{&flatbuffers.Table{Bytes: buffer, Pos: flatbuffers.GetUOffsetT(buffer)}}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t table) offset(field int) flatbuffers.UOffsetT {
	return flatbuffers.UOffsetT(t.Offset(slot(field)))
}
func (t table) byte(field int) byte   { return t.GetByteSlot(slot(field), 0) }
func (t table) int64(field int) int64 { return t.GetInt64Slot(slot(field), 0) }

func (t table) at(position flatbuffers.UOffsetT) table {
	return table{&flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}

func (t table) child(field int) (table, bool) {
	if t.offset(field) == 0 {
		return table{}, false
	}
	return t.at(t.Pos + t.offset(field)), true
}

func (t table) text(field int) []byte {
	if t.offset(field) == 0 {
		return nil
	}
	return t.ByteVector(t.Pos + t.offset(field))
}

func (t table) count(field int) int {
	if t.offset(field) == 0 {
		return 0
	}
	return t.VectorLen(t.offset(field))
}

func (t table) children(field int) iter.Seq[table] {
	return func(yield func(table) bool) {
		for i := range t.count(field) {
			if !yield(t.at(t.Vector(t.offset(field)) + flatbuffers.UOffsetT(4*i))) {
				return
			}
		}
	}
}

// pairs flattens a vector of structs that each have two int64 members. It grows as it reads, and so trusts no count.
func (t table) pairs(field int) (numbers []int64) {
	for i := range t.count(field) * 2 {
		numbers = append(numbers, t.GetInt64(t.Vector(t.offset(field))+flatbuffers.UOffsetT(8*i)))
	}
	return numbers
}
