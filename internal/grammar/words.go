package grammar

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// A token is a number or a date with its inner signs, a word, or any other single sign. So 1.5 is not 15, and C++ is not C.
var token = regexp.MustCompile(`\d+(?:[-.,:/]\d+)+|[\pL\pM\pN]+(?:['’][\pL\pM]+)*|[^\s\p{Z}]`)

// joiner is a hyphen or an underscore that stands for a space.
var joiner = regexp.MustCompile(`([\pL\pM])-([\pL\pM])|_`)

var apostrophes = strings.NewReplacer("'", "", "’", "")

// wordsOf splits a text in lower case. Quotes are dropped, and so is the punctuation at its end.
func wordsOf(text string) []string {
	text = joiner.ReplaceAllString(strings.ToLower(norm.NFC.String(text)), "$1 $2")
	var words []string
	for _, word := range token.FindAllString(strings.TrimRight(text, "?!. \t\r\n"), -1) {
		if word = apostrophes.Replace(word); !strings.Contains(`"“”‘`, word) {
			words = append(words, word)
		}
	}
	return words
}

// keyOf is the same for texts that differ only in case, spacing and quotes.
func keyOf(text string) string { return strings.Join(wordsOf(text), " ") }

var leadingPoint = regexp.MustCompile(`(^|\s)\.(\d)`)

// essence is the same for questions that differ only in case, spacing and punctuation.
func essence(question string) string {
	question = strings.ReplaceAll(leadingPoint.ReplaceAllString(question, "${1}0.$2"), "!=", "≠")
	isPunctuation := func(word string) bool { return strings.Contains(",.;:?!¿¡…—–。？，", word) }
	return strings.Join(slices.DeleteFunc(wordsOf(question), isPunctuation), " ")
}

// mentions reports whether a text has a phrase, as whole words.
func mentions(text, phrase string) bool {
	key := keyOf(phrase)
	return key != "" && strings.Contains(" "+keyOf(text)+" ", " "+key+" ")
}

// spoken is a definition's name as it stands in a sentence.
func spoken(name string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(name, "_", " ")), " ")
}

var (
	consonantY = regexp.MustCompile(`([^aeiou])y$`)
	sibilant   = regexp.MustCompile(`(s|x|z|ch|sh)$`)
)

// plural knows only the regular forms. A synonym can give any other.
func plural(noun string) string {
	switch {
	case consonantY.MatchString(noun):
		return noun[:len(noun)-1] + "ies"
	case sibilant.MatchString(noun):
		return noun + "es"
	}
	return noun + "s"
}

// Plural is the name of several of a dimension or a period.
func Plural(name string) string { return plural(spoken(name)) }
