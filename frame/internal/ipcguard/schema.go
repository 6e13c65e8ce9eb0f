package ipcguard

import (
	"errors"
	"fmt"
)

const maxDepth = 16

// Slots and type codes in Arrow's Schema.fbs.
const (
	schemaEndianness, schemaFields, schemaMetadata                                     = 0, 1, 2
	fieldName, fieldTypeCode, fieldType, fieldDictionary, fieldChildren, fieldMetadata = 0, 2, 3, 4, 5, 6
	pairKey, pairValue                                                                 = 0, 1
	timestampZone                                                                      = 1
	encodingID                                                                         = 0

	codeTimestamp = 10
)

// buffersByCode has the supported types: all but unions, run ends and views.
var buffersByCode = map[byte]int{
	1:  0,        // null
	13: 1, 16: 1, // struct, fixed-size list
	2: 2, 3: 2, 6: 2, 7: 2, 8: 2, 9: 2, 10: 2, 11: 2, 15: 2, 18: 2, // values of fixed width
	12: 2, 17: 2, 21: 2, // lists and maps
	4: 3, 5: 3, 19: 3, 20: 3, // strings
}

// parts counts what a batch must list.
type parts struct{ nodes, buffers int }

type layout struct {
	record       parts
	dictionaries map[int64]parts
}

var errRepeats = errors.New("its schema expands beyond its own size")

// schemaWalk spends a budget on all that the library would copy. Flatbuffer tables may share children,
// so a small schema can describe a huge tree.
type schemaWalk struct {
	budget int
	layout
}

func checkSchema(schema table) (layout, error) {
	if schema.GetInt16Slot(slot(schemaEndianness), 0) != 0 {
		return layout{}, errors.New("it is big-endian")
	}
	walk := schemaWalk{budget: 2 * len(schema.Bytes), layout: layout{dictionaries: map[int64]parts{}}}
	if err := walk.metadata(schema, schemaMetadata); err != nil {
		return layout{}, err
	}
	err := walk.fields(schema, schemaFields, 0)
	return walk.layout, err
}

func (w *schemaWalk) spend(bytes int) error {
	const perEntry = 16
	if w.budget -= perEntry + bytes; w.budget < 0 {
		return errRepeats
	}
	return nil
}

func (w *schemaWalk) metadata(owner table, field int) error {
	for pair := range owner.children(field) {
		if err := w.spend(len(pair.text(pairKey)) + len(pair.text(pairValue))); err != nil {
			return err
		}
	}
	return nil
}

func (w *schemaWalk) fields(owner table, field, depth int) error {
	for child := range owner.children(field) {
		if err := w.field(child, depth); err != nil {
			return err
		}
	}
	return nil
}

func (w *schemaWalk) field(field table, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("its types nest more than %d deep", maxDepth)
	}
	name, code := field.text(fieldName), field.byte(fieldTypeCode)
	encoding, isDictionary := field.child(fieldDictionary)
	buffers, supported := buffersByCode[code]
	if !supported || isDictionary && field.count(fieldChildren) > 0 {
		return fmt.Errorf("the type of field %.60q is not supported", name)
	}
	if isDictionary {
		w.dictionaries[encoding.int64(encodingID)] = parts{1, buffers}
		buffers = 2 // of the indices
	}
	w.record = parts{w.record.nodes + 1, w.record.buffers + buffers}
	size := len(name)
	if details, ok := field.child(fieldType); ok && code == codeTimestamp {
		size += len(details.text(timestampZone))
	}
	if err := w.spend(size); err != nil {
		return err
	}
	if err := w.metadata(field, fieldMetadata); err != nil {
		return err
	}
	return w.fields(field, fieldChildren, depth+1)
}
