package domain

import (
	"slices"
	"strings"
)

var spelledNumbers = strings.Fields("zero one two three four five six seven eight nine ten eleven twelve")

// SpelledNumber reads a lower-case English word for a number up to twelve. Any other word gives 0 and false.
func SpelledNumber(word string) (int, bool) {
	n := slices.Index(spelledNumbers, word)
	return max(n, 0), n >= 0
}
