package domain

import (
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // A zone's name means the same on a machine with no zone files.

	"golang.org/x/text/language"
)

// LoadZone finds a time zone by its IANA name. It refuses "Local", which would differ between machines.
func LoadZone(name string) (*time.Location, error) {
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, fmt.Errorf("time_zone %.60q is not the name of a time zone, such as Europe/Berlin or UTC", name)
	}
	return zone, nil
}

func checkLocale(tag string) error {
	if _, err := language.Parse(tag); tag != "" && err != nil {
		return fmt.Errorf("locale %.40q is not a language tag, such as en-US or de-DE", tag)
	}
	return nil
}

func (k Knowledge) calendarProblems() []error {
	_, zoneProblem := LoadZone(k.TimeZone)
	problems := []error{zoneProblem, checkLocale(k.Locale)}
	if k.FiscalYearStart < 0 || k.FiscalYearStart > 12 {
		problems = append(problems, errors.New("fiscal_year_start must be a month from 1 to 12"))
	}
	return problems
}
