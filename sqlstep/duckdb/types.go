package duckdb

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strings"
	"time"

	driver "github.com/duckdb/duckdb-go/v2"

	"quern/frame"
	"quern/sqlstep/internal/engine"
)

// The forms in which a column is fetched. The driver rounds the numbers in JSON, reorders a struct's fields,
// loses 24:00 and infinite dates, and lacks some types, so those come as text.
const (
	asIs   = "%s"
	asText = "%s::VARCHAR"
	asJSON = "to_json(%s)::VARCHAR"
)

type mapping struct {
	kind frame.Type
	form string
}

// mappings is by a type's name without its parameters. Any other type is text.
var mappings = func() map[string]mapping {
	byName := map[string]mapping{"TIMESTAMP WITH TIME ZONE": {frame.TimestampTZ, asIs}}
	for names, mapped := range map[string]mapping{
		"TINYINT SMALLINT INTEGER BIGINT UTINYINT USMALLINT UINTEGER": {frame.Integer, "%s::BIGINT"},
		"HUGEINT UHUGEINT BIGNUM":                                     {frame.Integer, asIs},
		"UBIGINT":                                                     {frame.Integer, "%s::HUGEINT"},
		"DECIMAL":                                                     {frame.Decimal, asText},
		"DOUBLE":                                                      {frame.Float, asIs},
		"FLOAT":                                                       {frame.Float, "%s::VARCHAR::DOUBLE"},
		"BOOLEAN":                                                     {frame.Boolean, asIs},
		"DATE":                                                        {frame.Date, asText},
		"TIMESTAMP TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS": {frame.Timestamp, "%s::TIMESTAMP"},
		"TIMESTAMPTZ_NS":                 {frame.TimestampTZ, "%s::TIMESTAMPTZ"},
		"TIME TIME_NS":                   {frame.Time, "%s::TIME::VARCHAR"},
		"INTERVAL":                       {frame.Interval, asIs},
		"BLOB":                           {frame.Bytes, asIs},
		"JSON":                           {frame.JSONValue, asText},
		"STRUCT MAP UNION VARIANT TUPLE": {frame.JSONValue, asJSON},
	} {
		for name := range strings.FieldsSeq(names) {
			byName[name] = mapped
		}
	}
	return byName
}()

// resultColumn is the sql.Scanner that appends one column's values to a frame.
type resultColumn struct {
	frame.Column
	form string
	out  *frame.Appender
}

func resultColumnOf(column engine.Column) resultColumn {
	name, _, _ := strings.Cut(column.Type, "(")
	mapped, known := mappings[name]
	if strings.HasSuffix(column.Type, "]") {
		mapped = mapping{frame.Array, asJSON}
	} else if !known {
		mapped = mapping{frame.Text, asText}
	}
	return resultColumn{Column: frame.Column{Name: column.Name, Type: mapped.kind}, form: mapped.form}
}

// errWidened asks for the rows again. Every sum of integers is a HUGEINT, so such a column is taken for an integer
// until a value does not fit.
var errWidened = errors.New("a column needs a wider type")

func (c *resultColumn) Scan(value any) error {
	switch value := value.(type) {
	case string:
		c.appendText(value)
	case *big.Int:
		if !value.IsInt64() {
			c.Type, c.form = frame.Decimal, asText
			return errWidened
		}
		c.out.Int(value.Int64())
	case time.Time:
		c.appendTime(value)
	case driver.Interval:
		c.out.Interval(int64(value.Months), int64(value.Days), value.Micros)
	default:
		c.out.Value(value)
	}
	return nil
}

func (c *resultColumn) appendText(text string) {
	switch c.Type {
	case frame.Date:
		text = strings.Replace(text, "(BC)", "BC", 1)
	case frame.Array, frame.JSONValue:
		text = quoteNonFinite(text)
	}
	c.out.Text(text)
}

func (c *resultColumn) appendTime(moment time.Time) {
	switch moment.UnixMicro() {
	case math.MaxInt64:
		c.out.Text("infinity")
	case -math.MaxInt64:
		c.out.Text("-infinity")
	default:
		c.out.Time(moment)
	}
}

var stringOrNonFinite = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|NaN|-?Infinity`)

// quoteNonFinite mends DuckDB's JSON, which spells NaN and the infinities as bare words.
func quoteNonFinite(text string) string {
	if !strings.Contains(text, "NaN") && !strings.Contains(text, "Infinity") {
		return text
	}
	return stringOrNonFinite.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return `"` + match + `"`
	})
}
