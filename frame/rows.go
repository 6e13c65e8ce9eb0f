package frame

// bytesOf is about the size in memory of a run of rows.
func (f *Frame) bytesOf(rows span) (size int64) {
	for _, v := range f.vectors {
		if size += 8 * int64(rows.len()); v.offsets != nil {
			size += int64(v.offsets[rows.end] - v.offsets[rows.start])
		}
	}
	return size
}

// inPlace is the order of the first rows.
func inPlace(rows int) Order {
	order := make(Order, rows)
	for i := range order {
		order[i] = int32(i)
	}
	return order
}

// take copies rows into a frame of their own.
func (f *Frame) take(rows Order) *Frame {
	taken := *f
	taken.rows, taken.vectors = len(rows), make([]*vector, len(f.vectors))
	for i, v := range f.vectors {
		taken.vectors[i] = v.take(rows)
	}
	return &taken
}

func (v *vector) take(rows Order) *vector {
	taken := &vector{kind: v.kind, decimal: v.decimal}
	if v.offsets != nil {
		size := 0
		for _, row := range rows {
			size += len(v.bytesAt(int(row)))
		}
		taken.offsets, taken.data = []int32{0}, make([]byte, 0, size)
	}
	taken.expect(len(rows))
	for _, row := range rows {
		switch {
		case v.isNull(int(row)):
			taken.pushNull()
		case v.offsets != nil:
			taken.pushBytes(v.bytesAt(int(row)))
		case v.kind == Float:
			taken.pushFloat(v.floats[row])
		default:
			taken.pushInt(v.ints[row])
		}
	}
	return taken
}
