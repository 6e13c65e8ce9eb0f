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

	codeTimestamp, codeUnion, codeRunEnd, codeUtf8View = 10, 14, 22, 24
)

var errRepeats = errors.New("its schema expands beyond its own size")

// schemaWalk spends a budget on all that the library would copy. Flatbuffer tables may share children,
// so a small schema can describe a huge tree.
type schemaWalk struct {
	budget       int
	dictionaries int
}

func checkSchema(schema table) (dictionaries int, err error) {
	if schema.GetInt16Slot(slot(schemaEndianness), 0) != 0 {
		return 0, errors.New("it is big-endian")
	}
	walk := schemaWalk{budget: 2 * len(schema.Bytes)}
	if err := walk.metadata(schema, schemaMetadata); err != nil {
		return 0, err
	}
	err = walk.fields(schema, schemaFields, 0)
	return walk.dictionaries, err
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
	_, isDictionary := field.child(fieldDictionary)
	if code == codeUnion || code == codeRunEnd || code > codeUtf8View || isDictionary && field.count(fieldChildren) > 0 {
		return fmt.Errorf("the type of field %.60q is not supported", name)
	}
	if isDictionary {
		w.dictionaries++
	}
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
