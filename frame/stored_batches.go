package frame

import (
	"cmp"
	"errors"
	"slices"
	"sort"
)

// batchBytes is the size that a batch aims at. It passes that by at most a row group.
const batchBytes = 2 << 20

var (
	errEnough   = errors.New("no more rows are wanted")
	errTooLarge = errors.New("the rows take more memory than they were given")
)

// each yields the selected rows in batches.
func (s *Stored) each(selection Selection, yield func(*Frame) error) error {
	positions, err := s.positions(selection)
	if err != nil {
		return err
	}
	if selection.MaxBytes > 0 {
		yield = within(selection.MaxBytes, yield)
	}
	r := s.reader(s.allColumns())
	if selection.Order == nil {
		err = r.eachInPlace(positions, yield)
	} else {
		err = r.eachInOrder(selection.Order[positions.start:positions.end], s.gatherBytes(), yield)
	}
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// within passes batches on until their JSON would take more than room.
func within(room int64, yield func(*Frame) error) func(*Frame) error {
	return func(batch *Frame) error {
		rows, size := batch.rowsWithin(batch.rows, room)
		if room -= size; rows == batch.rows {
			return yield(batch)
		}
		return cmp.Or(yield(batch.take(inPlace(rows))), errEnough)
	}
}

// groupsOf gives the row groups that hold a run of rows.
func (l *layout) groupsOf(rows span) []rowGroup {
	if rows.len() == 0 {
		return nil
	}
	holder := func(row int) int {
		return sort.Search(len(l.groups), func(g int) bool { return l.groups[g].first+l.groups[g].rows > row })
	}
	return l.groups[holder(rows.start) : holder(rows.end-1)+1]
}

// run decodes neighbouring rows.
func (r *groupReader) run(rows span) (*Frame, error) {
	groups := r.groupsOf(rows)
	r.begin(rows.len(), groups)
	for _, group := range groups {
		wanted := span{max(rows.start-group.first, 0), min(rows.end-group.first, group.rows)}
		if err := r.read(group, []span{wanted}); err != nil {
			return nil, err
		}
	}
	return r.finish()
}

func (r *groupReader) eachInPlace(rows span, yield func(*Frame) error) error {
	var size int64
	for _, group := range r.groupsOf(rows) {
		size += r.decodedBytes(group, r.columns)
		end := min(group.first+group.rows, rows.end)
		if size < batchBytes && end < rows.end {
			continue
		}
		batch, err := r.run(span{rows.start, end})
		if err == nil {
			err = yield(batch)
		}
		if err != nil {
			return err
		}
		rows.start, size = end, 0
	}
	return nil
}

// eachInOrder gathers as many of the next rows as fit in room, in one pass over their groups, and so on to the end.
// It guesses how many fit from the rows before, and halves a guess that proves too high.
func (r *groupReader) eachInOrder(order Order, room int64, yield func(*Frame) error) error {
	fitting := func(rows int, size int64) int { return max(int(room*int64(rows)/max(size, 1)*7/8), 1) }
	usual := fitting(r.rows(), r.tableBytes(r.columns))
	for count := usual; len(order) > 0; {
		next := order[:min(count, len(order))]
		ascending, places := arrange(next)
		r.begin(min(len(next), usual), r.groups)
		gathered, err := r.gather(ascending, room)
		if errors.Is(err, errTooLarge) {
			count = len(next) / 2
			continue
		}
		if err == nil {
			err = gathered.eachTaken(places, yield)
		}
		if err != nil {
			return err
		}
		order, count = order[len(next):], min(fitting(len(next), gathered.Bytes()), 2*len(next))
	}
	return nil
}

// arrange sorts row numbers, and gives for each of them its place among the sorted.
func arrange(rows Order) (ascending, places Order) {
	pairs := make([]uint64, len(rows))
	for i, row := range rows {
		pairs[i] = uint64(row)<<32 | uint64(i)
	}
	slices.Sort(pairs)
	ascending, places = make(Order, len(rows)), make(Order, len(rows))
	for place, pair := range pairs {
		ascending[place], places[uint32(pair)] = int32(pair>>32), int32(place)
	}
	return ascending, places
}

// gather completes a frame with rows whose numbers ascend. If there are several, it gives up once they take more than room.
func (r *groupReader) gather(rows Order, room int64) (*Frame, error) {
	several := len(rows) > 1
	var wanted []span
	for len(rows) > 0 {
		group := r.groupsOf(span{int(rows[0]), int(rows[0]) + 1})[0]
		for wanted = wanted[:0]; len(rows) > 0 && int(rows[0]) < group.first+group.rows; rows = rows[1:] {
			wanted = append(wanted, span{int(rows[0]) - group.first, int(rows[0]) - group.first + 1})
		}
		if err := r.read(group, wanted); err != nil {
			return nil, err
		}
		if several && r.builder.Bytes() > room {
			r.builder.reset()
			return nil, errTooLarge
		}
	}
	return r.finish()
}

// eachTaken yields the given rows in batches.
func (f *Frame) eachTaken(rows Order, yield func(*Frame) error) error {
	start, size := 0, int64(0)
	for i, row := range rows {
		if size += f.bytesOf(span{int(row), int(row) + 1}); size < batchBytes && i+1 < len(rows) {
			continue
		}
		if err := yield(f.take(rows[start : i+1])); err != nil {
			return err
		}
		start, size = i+1, 0
	}
	return nil
}
