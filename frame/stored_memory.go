package frame

import "slices"

// What an operation holds at once is reckoned from the footer alone, and errs on the high side.
// Garbage that awaits the collector is not counted.
const (
	baseMemory  = 1 << 20
	excelMemory = 48 << 20 // excelize keeps 16 MB of a sheet, in a buffer that doubles, before it turns to a temporary file

	// A group is held as it was read, as a page before and after decompression, and as values.
	groupCopies = 4
	// An encoder holds a batch, its buffer that doubles, and for Parquet a page before and after compression.
	batchCopies = 5
	// Gathered rows can outgrow their first buffer, which then doubles, and each has 16 bytes of numbering.
	gatherCopies    = 3
	numberingPerRow = 16
)

// Bytes is at least what [Frame.Bytes] would be for the whole table.
func (s *Stored) Bytes() int64 { return s.tableBytes(s.allColumns()) }

// FrameMemory is how many bytes [Stored.Frame] holds, its result included.
func (s *Stored) FrameMemory() int64 { return s.loadMemory(s.allColumns()) }

// TakeMemory is how many bytes [Stored.Take] holds, its result included.
func (s *Stored) TakeMemory(rows Order) int64 {
	var touched []rowGroup
	for _, row := range slices.Sorted(slices.Values(rows)) {
		last := len(touched) - 1
		if row >= 0 && int(row) < s.rows() && (last < 0 || int(row) >= touched[last].first+touched[last].rows) {
			touched = append(touched, s.groupsOf(span{int(row), int(row) + 1})...)
		}
	}
	largest, total := s.weigh(touched, s.allColumns())
	return baseMemory + gatherCopies*total + (groupCopies-1)*largest
}

// SortMemory is how many bytes [Stored.Sort] holds, its result included.
func (s *Stored) SortMemory(column string) int64 {
	i := s.head.Index(column)
	if i < 0 {
		return 0
	}
	const perRow = 4 + 8 // the order, and an interval's seconds
	return s.loadMemory(span{i, i + 1}) + perRow*int64(s.rows())
}

// WriteMemory is how many bytes [Stored.Write] holds at once, beside the selection's order.
func (s *Stored) WriteMemory(selection Selection, format Format) int64 {
	positions, err := s.positions(selection)
	if err != nil {
		return 0
	}
	if s.isCopy(selection, format) {
		return min(s.size, copyBytes)
	}
	columns, groups := s.allColumns(), s.groups
	if selection.Order == nil {
		groups = s.groupsOf(positions)
	}
	largest, total := s.weigh(groups, columns)
	memory := baseMemory + groupCopies*largest
	if selection.Order != nil {
		total = min(total, int64(positions.len())*largest, s.gatherBytes()+largest)
		memory += gatherCopies*total + min(numberingPerRow*int64(positions.len()), 4*total)
	}
	if format == XLSX {
		memory += excelMemory
	}
	return memory + batchCopies*min(total, batchBytes+largest)
}

// gatherBytes is the room for rows that are put in order. Each such lot costs a pass over the table.
func (s *Stored) gatherBytes() int64 {
	const least, most, passes = 16 << 20, 96 << 20, 8
	return min(max(s.tableBytes(s.allColumns())/passes, least), most)
}

func (s *Stored) loadMemory(columns span) int64 {
	largest, total := s.weigh(s.groups, columns)
	return baseMemory + total + (groupCopies-1)*largest
}

func (s *Stored) tableBytes(columns span) int64 {
	_, total := s.weigh(s.groups, columns)
	return total
}

func (s *Stored) weigh(groups []rowGroup, columns span) (largest, total int64) {
	for _, group := range groups {
		size := s.decodedBytes(group, columns)
		largest, total = max(largest, size), total+size
	}
	return largest, total
}

// decodedBytes bounds [Frame.Bytes] of some columns of a group.
func (s *Stored) decodedBytes(group rowGroup, columns span) (size int64) {
	rows := int64(group.rows)
	for i := columns.start; i < columns.end; i++ {
		switch v := s.head.vectors[i]; {
		case v.offsets != nil || v.decimal.special:
			size += int64(group.chunks[i].uncompressed) + 4*rows
		case !v.decimal.fits(narrowDigits):
			size += (4 + wideDigits + int64(len("-0."))) * rows
		default:
			size += 8 * rows
		}
		size += rows/8 + 1
	}
	return size
}
