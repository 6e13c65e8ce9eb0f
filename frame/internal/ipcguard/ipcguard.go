// Package ipcguard vets an Arrow IPC stream before the Arrow library sees it.
//
// The library allocates whatever a message declares and recurses as deep as a schema says, and Go recovers from
// neither exhaustion. After Open, what it allocates is proportional to the stream's size. It may still panic
// on an index that is out of range, and so may Open: the caller recovers.
package ipcguard

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/apache/arrow/go/v17/arrow/ipc"
	"github.com/apache/arrow/go/v17/arrow/memory"
)

const continuation = 0xFFFFFFFF

// Slots of Message, RecordBatch and DictionaryBatch in Arrow's Message.fbs.
const (
	messageHeaderType, messageHeader, messageBodyLength     = 1, 2, 3
	batchLength, batchNodes, batchBuffers, batchCompression = 0, 1, 2, 3
	dictionaryID, dictionaryData, dictionaryIsDelta         = 0, 1, 2
)

var errCutShort = errors.New("it is cut short")

// Open checks every message in data, and returns a reader of exactly those messages.
func Open(data []byte) (ipc.MessageReader, error) {
	var s stream
	for len(data) > 0 {
		if len(data) < 8 {
			return nil, errCutShort
		}
		if binary.LittleEndian.Uint32(data) != continuation {
			return nil, errors.New("a message lacks its marker")
		}
		size := int64(binary.LittleEndian.Uint32(data[4:]))
		if size == 0 {
			break
		}
		meta, rest, err := take(data[8:], size)
		if err != nil {
			return nil, err
		}
		message := root(meta)
		var body []byte
		if body, data, err = take(rest, message.int64(messageBodyLength)); err != nil {
			return nil, err
		}
		if err := s.check(message, int64(len(body))); err != nil {
			return nil, err
		}
		s.messages = append(s.messages, ipc.NewMessage(memory.NewBufferBytes(meta), memory.NewBufferBytes(body)))
	}
	if len(s.messages) == 0 {
		return nil, errors.New("it is empty")
	}
	return &s, nil
}

func take(data []byte, n int64) (head, rest []byte, err error) {
	if n < 0 || n > int64(len(data)) {
		return nil, nil, errCutShort
	}
	return data[:n:n], data[n:], nil
}

type stream struct {
	messages []*ipc.Message
	layout   layout
}

func (s *stream) Retain()  {}
func (s *stream) Release() {}

func (s *stream) Message() (*ipc.Message, error) {
	if len(s.messages) == 0 {
		return nil, io.EOF
	}
	next := s.messages[0]
	s.messages = s.messages[1:]
	return next, nil
}

func (s *stream) check(message table, bodySize int64) (err error) {
	header, ok := message.child(messageHeader)
	position := len(s.messages)
	switch kind := ipc.MessageType(message.byte(messageHeaderType)); {
	case !ok:
		return errors.New("a message has no header")
	case kind == ipc.MessageSchema && position == 0:
		s.layout, err = checkSchema(header)
		return err
	case kind == ipc.MessageDictionaryBatch && position > 0:
		batch, ok := header.child(dictionaryData)
		if !ok || header.byte(dictionaryIsDelta) != 0 {
			return errors.New("a dictionary is not whole")
		}
		return checkBatch(batch, bodySize, s.layout.dictionaries[header.int64(dictionaryID)])
	case kind == ipc.MessageRecordBatch && position > len(s.layout.dictionaries): // the library decodes any earlier one as a dictionary
		return checkBatch(header, bodySize, s.layout.record)
	default:
		return fmt.Errorf("message %d is an unexpected %s", position, kind)
	}
}

func checkBatch(batch table, bodySize int64, want parts) error {
	if _, compressed := batch.child(batchCompression); compressed {
		return errors.New("it is compressed")
	}
	if batch.int64(batchLength) < 0 {
		return errors.New("a batch has a negative length")
	}
	// The library reads as many as the schema needs, even past the end of the lists that are checked below.
	if (parts{batch.count(batchNodes), batch.count(batchBuffers)}) != want {
		return errors.New("a batch does not match the schema")
	}
	nodes := batch.pairs(batchNodes)
	for i := 0; i < len(nodes); i += 2 {
		if length, nulls := nodes[i], nodes[i+1]; nulls < 0 || nulls > length {
			return fmt.Errorf("an array of %d values declares %d nulls", length, nulls)
		}
	}
	buffers, unclaimed := batch.pairs(batchBuffers), bodySize
	for i := 0; i < len(buffers); i += 2 {
		offset, length := buffers[i], buffers[i+1]
		if offset < 0 || length < 0 || length > unclaimed || offset > bodySize-length {
			return fmt.Errorf("a buffer of %d bytes at %d does not fit in a body of %d", length, offset, bodySize)
		}
		unclaimed -= length
	}
	return nil
}
