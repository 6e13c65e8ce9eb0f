package frame

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// Spool writes a table that comes in batches to a temporary Parquet file, the one that [Frame.Write] would give of the
// whole. It encodes a batch while its caller makes the next, and holds no other. It is not safe for concurrent use.
//
// A decimal column's type depends on all its values. When a batch widens one, the spool begins a new part, and
// [Spool.Finish] joins the parts in one more pass.
type Spool struct {
	newFile func() (*os.File, error)

	head    *Frame // has no rows, and the decimal types of all the batches so far
	parts   []*Stored
	files   []*os.File
	part    *ParquetWriter
	buffer  *bufio.Writer
	writing chan error // nil unless a batch is being encoded
}

// NewSpool makes no file until it has rows. It closes the files that it has no more use for, but not that of the
// finished table, which is the caller's to close.
func NewSpool(newFile func() (*os.File, error)) *Spool { return &Spool{newFile: newFile} }

// Begun reports whether the spool has been given a batch.
func (s *Spool) Begun() bool { return s.writing != nil || s.head != nil }

// Add appends a batch, whose columns must be those of the first. It may report the failure of the batch before.
func (s *Spool) Add(batch *Frame) error {
	if err := s.wait(); err != nil {
		return err
	}
	done := make(chan error, 1)
	s.writing = done
	go func() { done <- s.write(batch) }()
	return nil
}

func (s *Spool) wait() (err error) {
	if s.writing != nil {
		err, s.writing = <-s.writing, nil
	}
	return err
}

func (s *Spool) write(batch *Frame) (err error) {
	defer catch(&err)
	head, err := widened(s.head, batch)
	if err != nil {
		return err
	}
	if s.part != nil && !sameTypes(s.head, head) {
		if err := s.endPart(); err != nil {
			return err
		}
	}
	if s.head = head; s.part == nil {
		if err := s.beginPart(); err != nil {
			return err
		}
	}
	return s.part.Write(batch.storableAs(head))
}

func (s *Spool) beginPart() error {
	file, err := s.newFile()
	if err != nil {
		return err
	}
	s.files, s.buffer = append(s.files, file), bufio.NewWriterSize(file, 128<<10)
	s.part = &ParquetWriter{sink: stickyWriter{to: s.buffer}, groups: pagedGroups}
	return s.part.start(s.head, s.head.arrowFields())
}

func (s *Spool) endPart() error {
	if s.part == nil {
		return nil
	}
	part, file := s.part, s.files[len(s.files)-1]
	s.part, part.truncated, part.zone = nil, s.head.truncated, s.head.zone
	if err := errors.Join(part.Close(), s.buffer.Flush()); err != nil {
		return err
	}
	size, err := file.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	stored, err := OpenParquet(file, size)
	if err != nil {
		return err
	}
	s.parts = append(s.parts, stored)
	return nil
}

// Each yields the rows so far, in batches.
func (s *Spool) Each(yield func(batch *Frame) error) error {
	if err := s.wait(); err != nil {
		return err
	}
	if err := s.endPart(); err != nil {
		return err
	}
	for _, part := range s.parts {
		if err := part.Each(yield); err != nil {
			return err
		}
	}
	return nil
}

// Rewrite replaces the rows so far, batch by batch.
func (s *Spool) Rewrite(change func(batch *Frame) (*Frame, error)) error {
	return s.rewrite(NewSpool(s.newFile), change)
}

func (s *Spool) rewrite(into *Spool, change func(*Frame) (*Frame, error)) error {
	err := s.Each(func(batch *Frame) error {
		changed, err := change(batch)
		if err != nil {
			return err
		}
		return into.Add(changed)
	})
	err = errors.Join(err, into.wait())
	s.Discard()
	*s = *into
	return err
}

// Finish appends the last batch, which may be empty. The table has its zone, and is truncated if it is.
func (s *Spool) Finish(last *Frame) (*Stored, error) {
	if err := s.finish(last); err != nil {
		s.Discard()
		return nil, fmt.Errorf("write a table to a temporary file: %w", err)
	}
	table := s.parts[0]
	*s = Spool{newFile: s.newFile}
	return table, nil
}

func (s *Spool) finish(last *Frame) error {
	if err := s.wait(); err != nil {
		return err
	}
	if err := s.write(last); err != nil {
		return err
	}
	if len(s.parts) > 0 {
		whole := &Spool{newFile: s.newFile, head: s.head}
		if err := s.rewrite(whole, func(batch *Frame) (*Frame, error) { return batch, nil }); err != nil {
			return err
		}
		if err := s.write(last.take(nil)); err != nil {
			return err
		}
	}
	return s.endPart()
}

// Discard forgets all rows, and leaves the spool ready for others.
func (s *Spool) Discard() {
	_ = s.wait()
	for _, file := range s.files {
		_ = file.Close()
	}
	*s = Spool{newFile: s.newFile}
}

// widened is a batch without its rows, and with decimal types that also hold those of head, which may be nil.
func widened(head, batch *Frame) (*Frame, error) {
	wider := batch.take(nil)
	if head == nil {
		return wider, nil
	}
	if !slices.Equal(head.columns, batch.columns) {
		return nil, fmt.Errorf("a batch has columns %v, and the table has %v", batch.columns, head.columns)
	}
	for i, v := range wider.vectors {
		a, b := v.decimal, head.vectors[i].decimal
		v.decimal = decimalShape{whole: max(a.whole, b.whole), scale: max(a.scale, b.scale), special: a.special || b.special}
	}
	return wider, nil
}

func sameTypes(a, b *Frame) bool {
	return slices.EqualFunc(a.vectors, b.vectors, func(v, w *vector) bool {
		return v.kind != Decimal || v.arrowType().Fingerprint() == w.arrowType().Fingerprint()
	})
}

// storableAs spells out the decimals of the columns that head stores as text.
func (f *Frame) storableAs(head *Frame) *Frame {
	storable := *f
	storable.vectors = slices.Clone(f.vectors)
	for i, v := range f.vectors {
		if shape := head.vectors[i].decimal; v.kind == Decimal && v.offsets == nil && !shape.fits(wideDigits) {
			spelled := *v
			spelled.reshape(shape)
			storable.vectors[i] = &spelled
		}
	}
	return &storable
}
