package locale

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/bep/golocales"
	"github.com/goodsign/monday"
	"github.com/ncruces/go-strftime"
	"golang.org/x/text/language"
)

// Calendar is a locale's names. Months start with January, and days with Sunday.
type Calendar struct {
	Months, ShortMonths [12]string
	Days, ShortDays     [7]string

	// Beside a day, some languages inflect the month: "март 2024" but "5 марта".
	monthsOfDay [12]string
}

// Calendar gives the locale's names of months and days.
func (l Locale) Calendar() Calendar { return l.conventions().calendar }

func learnCalendar(tag language.Tag, data golocales.Translator) Calendar {
	var c Calendar
	copy(c.monthsOfDay[:], data.MonthsWide())
	copy(c.Days[:], data.WeekdaysWide())
	c.Months = c.monthsOfDay
	// CLDR leaves out a short name that equals the long one.
	for i, short := range data.MonthsAbbreviated() {
		c.ShortMonths[i] = cmp.Or(short, c.Months[i])
	}
	for i, short := range data.WeekdaysAbbreviated() {
		c.ShortDays[i] = cmp.Or(short, c.Days[i])
	}

	// golocales has only the inflected names. monday has both, for the languages that tell them apart.
	base, _ := tag.Base()
	home, _ := language.Make(base.String()).Region()
	name := monday.Locale(base.String() + "_" + home.String())
	for i := range c.Months {
		day := time.Date(2000, time.Month(i+1), 5, 0, 0, 0, 0, time.UTC)
		if alone := monday.Format(day, "January", name); !strings.EqualFold("5 "+alone, monday.Format(day, "2 January", name)) {
			c.Months[i] = alone
		}
	}
	return c
}

// Date writes a day in the locale's medium form: "Mar 5, 2024", "5 Mar 2024" or "05.03.2024".
func (l Locale) Date(moment time.Time) string { return l.conventions().dates.FormatDateMedium(moment) }

var (
	timeDirective = regexp.MustCompile(`%[-_0]?[A-Za-z]`)
	dayDirective  = regexp.MustCompile(`%[-_0]?[de]`)
)

// IsTimeFormat reports whether format has a directive such as %Y.
func IsTimeFormat(format string) bool { return timeDirective.MatchString(format) }

// Time applies a d3-time-format, such as "%-d %B %Y", in the moment's own zone. An unknown directive stays as it is.
func (l Locale) Time(moment time.Time, format string) string {
	names := l.Calendar()
	if dayDirective.MatchString(format) {
		names.Months = names.monthsOfDay
	}
	return timeDirective.ReplaceAllStringFunc(format, func(directive string) string {
		text := names.expand(directive, moment)
		if directive[1] == '-' {
			return strings.TrimPrefix(text, "0")
		}
		return text
	})
}

func (c *Calendar) expand(directive string, moment time.Time) string {
	letter := directive[len(directive)-1]
	switch letter {
	case 'B':
		return c.Months[moment.Month()-1]
	case 'b':
		return c.ShortMonths[moment.Month()-1]
	case 'A':
		return c.Days[moment.Weekday()]
	case 'a':
		return c.ShortDays[moment.Weekday()]
	case 'q':
		return fmt.Sprint((int(moment.Month()) + 2) / 3)
	case 'e': // unpadded, as it stands in a sentence
		return fmt.Sprint(moment.Day())
	case 'Z': // in d3 the offset, and not the zone's name
		letter = 'z'
	}
	return strftime.Format("%"+string(letter), moment)
}

// DateFormat is the form of [Locale.Date] as a d3-time-format, for a chart's axis.
func (l Locale) DateFormat() string {
	sample := time.Date(2033, time.April, 5, 0, 0, 0, 0, time.UTC)
	names := l.Calendar()
	directives := strings.NewReplacer("2033", "%Y", "04", "%m", "4", "%-m", "05", "%d", "5", "%-d",
		names.monthsOfDay[time.April-1], "%b", names.ShortMonths[time.April-1], "%b")
	return directives.Replace(l.Date(sample))
}
