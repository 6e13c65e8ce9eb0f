package literal

import (
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Order says which of the first two numbers in 01/02/2024 is the day.
type Order uint8

// The two orders. A date that starts with its year or names its month reads the same in both.
const (
	DayFirst Order = iota
	MonthFirst
)

// Moment is a date, perhaps with a time of day and a zone.
type Moment struct {
	// Time is in UTC: converted if the text had a zone, and the wall clock if it had none.
	Time              time.Time
	HasClock, HasZone bool
	// Offset is how far the text's zone is ahead of UTC.
	Offset time.Duration
	// ShortYear says that the century was guessed: 69 to 99 are 19xx, the others 20xx.
	ShortYear bool
	// Ordered says that the reading depended on the Order.
	Ordered bool
}

// ParseMoment reads a date such as 2024-03-25, 25.03.2024 or Mar 25, 2024, and the time and zone after it.
func ParseMoment(text string, order Order) (Moment, bool) {
	if len(text) < 6 || len(text) > 64 {
		return Moment{}, false
	}
	parts, rest, ok := splitDate(text)
	if !ok {
		return Moment{}, false
	}
	moment, ok := assembleDate(parts, order)
	if !ok || rest == "" {
		return moment, ok
	}
	clock, zone, ok := readClock(strings.TrimLeft(rest, "T, "))
	if !ok {
		return Moment{}, false
	}
	offset, ok := parseZone(zone)
	moment.Time, moment.HasClock, moment.HasZone = moment.Time.Add(clock-offset), true, zone != ""
	moment.Offset = offset
	return moment, ok
}

// datePart is a run of digits or a month's name, and the punctuation after it.
type datePart struct {
	digits string
	month  int
	after  string
}

func splitDate(text string) (parts [3]datePart, rest string, ok bool) {
	rest = text
	if word, after := leadingLetters(text); word != "" && weekdays[strings.ToLower(word)] {
		rest = strings.TrimLeft(after, ", ")
	}
	for i := range parts {
		if parts[i].digits, rest = leadingDigits(rest); parts[i].digits == "" {
			var word string
			word, rest = leadingLetters(rest)
			if parts[i].month = months[strings.ToLower(word)]; parts[i].month == 0 {
				return parts, "", false
			}
		}
		if i < 2 {
			next := skipDatePunctuation(rest)
			parts[i].after, rest = rest[:len(rest)-len(next)], next
		}
	}
	return parts, strings.TrimPrefix(strings.TrimPrefix(rest, "日"), "일"), true
}

func skipDatePunctuation(text string) string {
	if len(text) > 1 && text[0] < '0' && isDigit(text[1]) && strings.IndexByte("-/. ", text[0]) >= 0 {
		return text[1:]
	}
	for _, ordinal := range [...]string{"st", "nd", "rd", "th"} {
		text = strings.TrimPrefix(text, ordinal)
	}
	return strings.TrimLeft(text, "-/., 年月년월")
}

func assembleDate(parts [3]datePart, order Order) (moment Moment, ok bool) {
	year, month, day := parts[2], parts[1], parts[0]
	named := parts[0].month+parts[1].month > 0
	switch {
	case !named && !isNumericDate(parts):
		return moment, false
	case len(parts[0].digits) == 4:
		year, day = parts[0], parts[2]
	case parts[0].month > 0, !named && order == MonthFirst:
		month, day = parts[0], parts[1]
	}
	moment.Ordered = !named && len(parts[0].digits) != 4
	moment.ShortYear = len(year.digits) == 2
	if len(year.digits) != 4 && !moment.ShortYear || len(month.digits) > 2 || len(day.digits) > 2 {
		return moment, false
	}
	y, m, d := value(year.digits), month.month+value(month.digits), value(day.digits)
	if moment.ShortYear {
		y = 1969 + (y+31)%100
	}
	moment.Time = time.Date(y, time.Month(m), d, 0, 0, 0, 0, time.UTC)
	return moment, y > 0 && m >= 1 && m <= 12 && d >= 1 && (d <= 28 || moment.Time.Day() == d)
}

// isNumericDate tells a date from other triples of numbers, such as the version 1.2.10.
func isNumericDate(parts [3]datePart) bool {
	switch separator := strings.TrimSpace(parts[0].after); separator {
	case "年", "년":
		return len(parts[0].digits) == 4
	case "/":
		return parts[1].after == parts[0].after
	case "-", ".":
		padded := len(parts[0].digits) == 2 && len(parts[1].digits) == 2
		return parts[1].after == parts[0].after && (padded || len(parts[0].digits) == 4 || len(parts[2].digits) == 4)
	default:
		return false
	}
}

// ParseClock reads a time of day such as 9:05, 14:30:00.25 or 2:30 PM.
func ParseClock(text string) (time.Duration, bool) {
	clock, rest, ok := readClock(text)
	return clock, ok && rest == ""
}

func readClock(text string) (clock time.Duration, rest string, ok bool) {
	hours, rest := leadingDigits(text)
	if hours == "" || len(hours) > 2 || !strings.HasPrefix(rest, ":") {
		return 0, "", false
	}
	minutes, rest := leadingDigits(rest[1:])
	seconds, fraction := "00", ""
	if strings.HasPrefix(rest, ":") {
		seconds, rest = leadingDigits(rest[1:])
		if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
			fraction, rest = leadingDigits(rest[1:])
		}
	}
	hour, rest := applyMeridiem(value(hours), strings.TrimLeft(rest, " \u202f"))
	if len(minutes) != 2 || len(seconds) != 2 || len(fraction) > 9 || hour > 23 || value(minutes) > 59 || value(seconds) > 59 {
		return 0, "", false
	}
	clock = time.Duration(hour*3600+value(minutes)*60+value(seconds)) * time.Second
	if fraction != "" {
		clock += time.Duration(value((fraction + "00000000")[:9]))
	}
	return clock, rest, true
}

func applyMeridiem(hour int, text string) (int, string) {
	if len(text) < 2 || hour > 12 {
		return hour, text
	}
	switch strings.ToLower(text[:2]) {
	case "am":
		return hour % 12, strings.TrimSpace(text[2:])
	case "pm":
		return hour%12 + 12, strings.TrimSpace(text[2:])
	default:
		return hour, text
	}
}

// parseZone reads Z, UTC and numeric offsets. Names such as CST mean several zones, so they are not read.
func parseZone(text string) (offset time.Duration, ok bool) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "UTC"), "GMT")
	if text == "" || text == "Z" || text == "z" {
		return 0, true
	}
	digits := strings.Replace(text[1:], ":", "", 1)
	if len(digits)%2 == 1 && (len(digits) == 1 || strings.Contains(text, ":")) {
		digits = "0" + digits // GMT+1, +5:30
	}
	if len(digits) == 2 {
		digits += "00"
	}
	if all, _ := leadingDigits(digits); len(all) != 4 || all != digits || value(digits[:2]) > 15 || value(digits[2:]) > 59 {
		return 0, false
	}
	offset = time.Duration(value(digits[:2])*60+value(digits[2:])) * time.Minute
	if text[0] == '-' {
		return -offset, true
	}
	return offset, text[0] == '+'
}

// FromSerial converts a spreadsheet's count of days, rounded to the millisecond.
func FromSerial(days float64, from1904 bool) (time.Time, bool) {
	const lastDay = 2958466 // the year 10000
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	switch {
	case from1904:
		days += 1462
	case days < 60:
		days++ // spreadsheets count a 29 February 1900 that never was
	}
	if !(days >= 0 && days < lastDay) {
		return time.Time{}, false
	}
	return time.UnixMilli(epoch.UnixMilli() + int64(days*86_400_000+0.5)).UTC(), true
}

func leadingLetters(text string) (word, rest string) {
	rest = strings.TrimLeftFunc(text, unicode.IsLetter)
	return text[:len(text)-len(rest)], rest
}

func value(digits string) int {
	if digits == "" {
		return 0
	}
	n, _ := strconv.Atoi(digits)
	return n
}
