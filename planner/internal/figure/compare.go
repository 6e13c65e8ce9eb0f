package figure

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"quern/frame"
	"quern/internal/locale"
)

// kind is what a value can be compared with. Its text stands in errors.
type kind string

const (
	null       kind = ""
	number     kind = "a number"
	characters kind = "text"
	boolean    kind = "true or false"
	moment     kind = "a date or time"
	duration   kind = "an interval"
)

// value is one side of a comparison. The zero value is null.
type value struct {
	kind     kind
	text     string
	number   *big.Rat // exact; an interval's seconds
	infinity int      // 1 or -1 for a number or a moment beyond all others
	moment   time.Time
	zoned    bool // the moment is an instant, rather than a reading of a clock
}

// numberValue is null for anything but a number.
func numberValue(text string) value {
	if exact, ok := locale.ParseNumber(text); ok {
		return value{kind: number, number: exact}
	}
	return value{}
}

// value takes NaN for null, so that a test which failed is neither significant nor insignificant.
func (c cell) value() value {
	text := strings.Clone(c.text())
	approximate, isNumber := c.frame.Float(c.row, c.column)
	instant, isFinite := c.frame.Time(c.row, c.column)
	seconds, isInterval := c.frame.Seconds(c.row, c.column)
	sign := 1
	if strings.HasPrefix(text, "-") {
		sign = -1
	}
	switch {
	case c.frame.IsNull(c.row, c.column):
		return value{}
	case isNumber && math.IsInf(approximate, 0):
		return value{kind: number, number: new(big.Rat), infinity: sign}
	case isNumber:
		return numberValue(text)
	case isFinite:
		return value{kind: moment, moment: instant, zoned: c.about.Type == frame.TimestampTZ}
	case c.about.Type.Temporal():
		return value{kind: moment, infinity: sign}
	case isInterval && c.unsigned:
		return value{kind: duration, number: new(big.Rat).SetFloat64(math.Abs(seconds))}
	case isInterval:
		return value{kind: duration, number: new(big.Rat).SetFloat64(seconds)}
	case c.about.Type == frame.Boolean:
		return value{kind: boolean, text: text}
	}
	return value{kind: characters, text: text}
}

// compare refuses values of different kinds, as either verdict would mislead. Its error quotes neither.
func compare(left value, operator string, right value) (bool, error) {
	if left.kind == null || right.kind == null {
		same := left.kind == right.kind
		return operator == "==" && same || operator == "!=" && !same, nil
	}
	left = left.as(right.kind)
	right = right.as(left.kind)
	if left.kind != right.kind {
		return false, fmt.Errorf("it compares %s with %s", left.kind, right.kind)
	}
	order := left.order(right)
	return strings.Contains(operator, "<") && order < 0 || strings.Contains(operator, ">") && order > 0 ||
		operator == "!=" && order != 0 || operator != "!=" && strings.Contains(operator, "=") && order == 0, nil
}

var clockLayouts = []string{"2006-01", time.DateOnly, "2006-01-02 15:04", time.DateTime, "2006-01-02T15:04", "2006-01-02T15:04:05"}

// as reads a value as one of another kind, if it has such a reading, and otherwise leaves it.
func (v value) as(wanted kind) value {
	switch {
	case v.kind == duration && wanted == number:
		v.kind = number
	case v.kind == boolean && wanted == number: // Some engines have only 0 and 1 for booleans.
		if v.text == "true" {
			return numberValue("1")
		}
		return numberValue("0")
	case v.kind == characters && wanted == number:
		if exact := numberValue(v.text); exact.kind == number {
			return exact
		}
	case v.kind == characters && wanted == boolean:
		if truth, err := strconv.ParseBool(v.text); err == nil {
			return value{kind: boolean, text: strconv.FormatBool(truth)}
		}
	case v.kind == characters && wanted == moment:
		if instant, err := time.Parse(time.RFC3339, v.text); err == nil {
			return value{kind: moment, moment: instant, zoned: true}
		}
		for _, layout := range clockLayouts {
			if clock, err := time.Parse(layout, v.text); err == nil {
				return value{kind: moment, moment: clock}
			}
		}
	}
	return v
}

// order compares values of one kind. Text is in the order of a dictionary, but equal only if it is the same.
func (v value) order(other value) int {
	switch {
	case v.infinity != 0 || other.infinity != 0:
		return cmp.Compare(v.infinity, other.infinity)
	case v.number != nil:
		return v.number.Cmp(other.number)
	case v.kind == moment && v.zoned && other.zoned:
		return v.moment.Compare(other.moment)
	case v.kind == moment:
		return clockOf(v.moment).Compare(clockOf(other.moment))
	}
	return cmp.Or(strings.Compare(strings.ToLower(v.text), strings.ToLower(other.text)), strings.Compare(v.text, other.text))
}

// clockOf is what a clock in the moment's own zone reads.
func clockOf(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset) * time.Second)
}
