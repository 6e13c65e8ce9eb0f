package timetable

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// starred is the bit by which the parser marks a field that was written as *.
const starred = 1 << 63

// Words says it as a person would, such as "every Monday at 8:30".
func (t Timetable) Words() string {
	minutes, hours := values(t.spec.Minute), values(t.spec.Hour)
	every, on := t.dayWords()
	if months := values(t.spec.Month); len(months) < 12 {
		in := " in " + listed(months, func(month int) string { return time.Month(month).String() })
		every, on = strings.TrimSuffix(every, " of every month")+in, strings.TrimSuffix(on, " of every month")+in
	}
	if len(minutes)*len(hours) > 4 {
		return strings.TrimSpace(repeatWords(minutes, hours) + " " + strings.TrimSpace(on))
	}
	var times []int
	for _, hour := range hours {
		for _, minute := range minutes {
			times = append(times, hour*60+minute)
		}
	}
	return every + " at " + listed(times, clock)
}

// dayWords words the days twice: to begin a phrase, and to end one.
func (t Timetable) dayWords() (every, on string) {
	dates, weekdays := values(t.spec.Dom), values(t.spec.Dow)
	onDates := "on the " + listed(dates, ordinal) + " of every month"
	names := listed(weekdays, func(day int) string { return time.Weekday(day).String() })
	plurals := listed(weekdays, func(day int) string { return time.Weekday(day).String() + "s" })
	// With neither field a star, cron takes the days that either allows.
	either := (t.spec.Dom|t.spec.Dow)&starred == 0
	switch allDates, allWeekdays := len(dates) == 31, len(weekdays) == 7; {
	case allDates && allWeekdays, either && (allDates || allWeekdays):
		return "every day", ""
	case allWeekdays:
		return onDates, onDates
	case either:
		return "every " + names + " and " + onDates, "on " + plurals + " and " + onDates
	case slices.Equal(weekdays, []int{1, 2, 3, 4, 5}):
		return "every weekday", "on weekdays"
	}
	return "every " + names, "on " + plurals
}

func repeatWords(minutes, hours []int) string {
	past := " at " + listed(minutes, func(minute int) string { return fmt.Sprintf(":%02d", minute) })
	if step := stepOf(hours, 24); step > 1 && len(minutes) == 1 {
		return fmt.Sprintf("every %d hours", step) + strings.TrimSuffix(past, " at :00")
	}
	often := "every hour" + strings.TrimSuffix(past, " at :00")
	if step := stepOf(minutes, 60); step == 1 {
		often = "every minute"
	} else if step > 1 {
		often = fmt.Sprintf("every %d minutes", step)
	}
	first, last := hours[0], hours[len(hours)-1]
	switch {
	case len(hours) == 24:
		return often
	case last-first == len(hours)-1:
		return often + " from " + clock(first*60+minutes[0]) + " to " + clock(last*60+minutes[len(minutes)-1])
	}
	return often + " in the hours from " + listed(hours, func(hour int) string { return clock(hour * 60) })
}

// stepOf is n if the numbers are 0, n, 2n and so on around a whole cycle, and otherwise 0.
func stepOf(numbers []int, cycle int) int {
	step := cycle / len(numbers)
	for i, number := range numbers {
		if number != i*step || len(numbers) == 1 || cycle%len(numbers) != 0 {
			return 0
		}
	}
	return step
}

func clock(minuteOfDay int) string { return fmt.Sprintf("%d:%02d", minuteOfDay/60, minuteOfDay%60) }

func ordinal(n int) string {
	if last := n % 10; last >= 1 && last <= 3 && n/10 != 1 {
		return strconv.Itoa(n) + []string{"st", "nd", "rd"}[last-1]
	}
	return strconv.Itoa(n) + "th"
}

func listed(numbers []int, word func(int) string) (text string) {
	for i, number := range numbers {
		switch {
		case i == 0:
		case i == len(numbers)-1:
			text += " and "
		default:
			text += ", "
		}
		text += word(number)
	}
	return text
}
