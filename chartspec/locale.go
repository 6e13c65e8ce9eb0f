package chartspec

import (
	"slices"

	"quern/internal/locale"
)

// vegaLocale is a spec's config.locale, by which Vega writes the labels of axes and legends.
func vegaLocale(l locale.Locale, currency string) object {
	numbers, names := l.Numbers(), l.Calendar()
	beforeAmount, afterAmount := numbers.Currency(currency)
	percent := "%" // d3 cannot put it first
	if _, after := numbers.Percent(); after != "" {
		percent = after
	}
	// d3 cycles through the sizes, where CLDR repeats the last.
	grouping := append([]int{numbers.Grouping[0]}, slices.Repeat(numbers.Grouping[1:], 7)...)
	return object{
		"number": object{
			"decimal": numbers.Decimal, "thousands": numbers.Group, "grouping": grouping,
			"currency": []string{beforeAmount, afterAmount}, "percent": percent,
		},
		"time": object{
			"dateTime": "%x %X", "date": l.DateFormat(), "time": "%H:%M:%S", "periods": []string{"AM", "PM"},
			"days": names.Days, "shortDays": names.ShortDays, "months": names.Months, "shortMonths": names.ShortMonths,
		},
	}
}
