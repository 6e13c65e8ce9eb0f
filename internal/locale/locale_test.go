package locale

import (
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/language"
)

func parsed(t *testing.T, tag string) Locale {
	l, err := Parse(tag)
	require.NoError(t, err)
	return l
}

func TestNumbersFollowTheLocale(t *testing.T) {
	visible := strings.NewReplacer("\u00a0", "_", "\u202f", "_")
	for _, c := range [][4]string{
		{"", "9551.5", "$,.2f", "$9,551.50"}, {"de-DE", "9551.5", "€,.2f", "9.551,50_€"}, {"de", "-1500", "€~s", "-1,5k_€"},
		{"de_AT", "5", "€.2f", "€_5,00"}, {"de-JP", "0.125", ".1%", "12,5_%"}, {"fr-FR", "1234567.5", ",.1f", "1_234_567,5"},
		{"en-IN", "123456789", "₹,d", "₹12,34,56,789"}, {"pt-BR", "1234.5", "$,.2f", "$_1.234,50"}, {"tr", "0.5", ".0%", "%50"},
		{"ja", "1234", "¥,d", "¥1,234"}, {"zh-TW", "1234.5", ",", "1,234.5"}, {"ar-EG", "1234.5", ",", "1,234.5"},
		{"", "58.995", "", "59"}, {"de", "1204.5", "", "1.204,5"}, {"de", "0.031249", "", "0,03125"}, {"", "99.999", "", "99.999"},
	} {
		l := parsed(t, c[0])
		value, _ := ParseNumber(c[1])
		got := l.Readable(value)
		if c[2] != "" {
			format, err := ParseFormat(c[2])
			require.NoError(t, err)
			got = l.Number(value, format)
		}
		assert.Equal(t, c[3], visible.Replace(got), c)
	}
}

func TestNamesFollowTheLocale(t *testing.T) {
	day := time.Date(2024, 3, 5, 9, 7, 0, 0, time.UTC)
	for _, c := range [][3]string{
		{"", "%a %-d %b, %B %Y Q%q W%V %H:%M.%L %e %I%p %Z %J", "Tue 5 Mar, March 2024 Q1 W10 09:07.000 5 09AM +0000 %J"}, {"de-DE", "%A, %-d. %B", "Dienstag, 5. März"},
		{"fr", "%B %Y", "mars 2024"}, {"es-MX", "%B", "marzo"}, {"ru", "%-d %B", "5 марта"}, {"ru", "%B", "Март"}, {"ja", "%B", "3月"},
	} {
		assert.Equal(t, c[2], parsed(t, c[0]).Time(day, c[1]), c)
	}
	assert.Equal(t, "05.03.2024", parsed(t, "de").Date(day))
	assert.Equal(t, "%d.%m.%Y", parsed(t, "de").DateFormat())
	assert.Equal(t, "%-d %b %Y", parsed(t, "fr").DateFormat())
}

func TestLists(t *testing.T) {
	assert.Equal(t, "A, B and C", Locale{}.List([]string{"A", "B", "C"}))
	assert.Equal(t, "A", Locale{}.List([]string{"A"}))
	assert.Equal(t, "A, B", parsed(t, "de").List([]string{"A", "B"}))
}

func TestUnknownTagsAreRefused(t *testing.T) {
	for _, tag := range []string{"German", "xx-YY", "und", "de DE", "tlh", "x-private"} {
		_, err := Parse(tag)
		assert.ErrorContains(t, err, "such as en-US", tag)
	}
	assert.Equal(t, "pt-BR", parsed(t, "PT_br").String())
	assert.Equal(t, "en-US", Locale{}.String())
}

func TestEveryAcceptedLocaleIsWhole(t *testing.T) {
	accepted := 0
	for _, tag := range language.Supported.BaseLanguages() {
		l, err := Parse(tag.String())
		if err != nil {
			continue
		}
		accepted++
		assert.NotEqual(t, l.Numbers().Decimal, l.Numbers().Group, tag)
		assert.Contains(t, l.Readable(big.NewRat(2469, 2)), "234"+l.Numbers().Decimal+"5", tag)
		assert.NotContains(t, l.Calendar().ShortMonths, "", tag)
		assert.NotContains(t, l.Calendar().ShortDays, "", tag)
	}
	assert.Greater(t, accepted, 150)
}
