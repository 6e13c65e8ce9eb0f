package report

import (
	"cmp"
	"fmt"
	"math/big"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"quern/internal/domain"
	"quern/internal/locale"
)

// localeOf falls back on en-US, as the run did.
func localeOf(tag string) locale.Locale {
	known, _ := locale.Parse(tag)
	return known
}

// Day writes a date for readers in a locale.
func Day(day time.Time, tag string) string { return localeOf(tag).Date(day) }

// moment writes an instant in the zone and the locale of a part's source.
func (p Part) moment(instant time.Time) string {
	zone, err := domain.LoadZone(p.TimeZone)
	if err != nil {
		zone = time.UTC
	}
	instant = instant.In(zone)
	return Day(instant, p.Locale) + ", " + instant.Format("15:04 MST")
}

func count(n int, tag string) string { return localeOf(tag).Readable(big.NewRat(int64(n), 1)) }

// label makes "Order count" of order_count.
func label(name string) string {
	words := cmp.Or(strings.TrimSpace(strings.ReplaceAll(name, "_", " ")), name)
	first, size := utf8.DecodeRuneInString(words)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + words[size:]
}

// clip keeps a text within a number of characters.
func clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return strings.TrimSpace(fmt.Sprintf("%.*s", most-1, text)) + "…"
}

// FileName makes a file's name, without an ending, of a title.
func FileName(title string) string {
	words := strings.FieldsFunc(strings.ToLower(title), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && !unicode.IsDigit(r)
	})
	return cmp.Or(strings.TrimRight(fmt.Sprintf("%.60s", strings.Join(words, "-")), "-"), "answer")
}
