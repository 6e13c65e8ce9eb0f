// Package locale writes numbers and dates as readers in a language and region expect them. Answers, tiles and charts
// all format here, so that one value never reads two ways. The conventions are those of Unicode CLDR; digits stay 0 to 9.
package locale

import (
	"fmt"
	"strings"
	"sync"

	"github.com/bep/golocales"
	"golang.org/x/text/language"
)

// Locale is a language and region. The zero value is en-US.
type Locale struct{ known *conventions }

type conventions struct {
	tag      language.Tag
	dates    golocales.Translator
	numbers  Numbers
	calendar Calendar
}

var american = sync.OnceValue(func() *conventions { return learn(language.AmericanEnglish, golocales.New("en")) })

// Parse takes a BCP 47 tag such as de-DE, pt_BR or fr. The empty tag is en-US. A region that CLDR does not
// describe for the language, as in de-JP, follows the language.
func Parse(tag string) (Locale, error) {
	if tag == "" {
		return Locale{}, nil
	}
	parsed, err := language.Parse(tag)
	if err == nil && !parsed.IsRoot() {
		base, _ := parsed.Base()
		script, _ := parsed.Script()
		_, _, region := parsed.Raw()
		for _, parts := range [][]any{{base, script, region}, {base, region}, {base, script}, {base}} {
			nearest, _ := language.Compose(parts...)
			if data := golocales.New(nearest.String()); data != nil && data.MonthsWide()[0] != "" && data.WeekdaysWide()[0] != "" {
				return Locale{learn(parsed, data)}, nil
			}
		}
	}
	return Locale{}, fmt.Errorf("%.40q is not a known locale; write a language and a region, such as en-US or de-DE", tag)
}

func learn(tag language.Tag, data golocales.Translator) *conventions {
	return &conventions{tag: tag, dates: data, numbers: learnNumbers(tag, data), calendar: learnCalendar(tag, data)}
}

func (l Locale) conventions() *conventions {
	if l.known == nil {
		return american()
	}
	return l.known
}

// String is the canonical tag, such as de-DE.
func (l Locale) String() string { return l.conventions().tag.String() }

// English reports whether English words, such as "and" or "by", may stand in the locale's text.
func (l Locale) English() bool {
	base, _ := l.conventions().tag.Base()
	return base.String() == "en"
}

// List joins items as "A, B and C". Other languages get commas alone, as the CLDR libraries for Go lack list patterns.
func (l Locale) List(items []string) string {
	last := len(items) - 1
	if last < 1 || !l.English() {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}
