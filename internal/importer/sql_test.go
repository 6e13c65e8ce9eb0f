package importer

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestColumnsAreToldFromTheWordsOfSQL(t *testing.T) {
	for sql, want := range map[string]string{
		"zone || 'a b' -- c":                            "t.zone || 'a b'",
		"day at time zone zone":                         "t.day at time zone t.zone",
		`cast("Net Sum" as double precision) * 1.5e3`:   `cast(t."Net Sum" as double precision) * 1.5e3`,
		"a::timestamp with time zone > date '2024-1-1'": "t.a::timestamp with time zone > date '2024-1-1'",
		"a not like b escape c or d is not null":        "t.a not like t.b escape t.c or t.d is not null",
		"date_diff(day, year, current_date)":            "date_diff(day, t.year, current_date)",
		"a + interval 1 day < interval":                 "t.a + interval 1 day < t.interval",
		"case a when b then true else c end":            "case t.a when t.b then true else t.c end",
	} {
		got, err := postgres.qualify(sql, "t")
		assert.NoError(t, err)
		assert.Equal(t, want, got)
	}
}
