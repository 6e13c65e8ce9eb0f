// Package values reads a bounded part of a source's text columns, and finds stored values that resemble other text.
package values

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// words splits text without case, accents or punctuation. Scripts that use no spaces give a word for each character.
func words(text string) []string {
	if strings.IndexFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) < 0 {
		return strings.FieldsFunc(strings.ToLower(text), separates)
	}
	var plain strings.Builder
	for _, r := range fold(text) {
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) {
			plain.WriteString(" " + string(r) + " ")
		} else {
			plain.WriteRune(r)
		}
	}
	return strings.FieldsFunc(plain.String(), separates)
}

// fold drops case and accents.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(text)))
}

func separates(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mc) }

func hasDigit(word string) bool { return strings.ContainsAny(word, "0123456789") }

// misspelt is 1 for the same word, less for one with a typo, and 0 otherwise.
func misspelt(a, b []rune) float64 {
	shorter, longer := min(len(a), len(b)), max(len(a), len(b))
	allowed := 0
	switch {
	case shorter >= 8:
		allowed = 2
	case shorter >= 4 && longer >= 5:
		allowed = 1
	}
	if longer-shorter > allowed {
		return 0
	}
	if edits := distance(a, b); edits <= allowed {
		return 1 - 0.15*float64(edits)
	}
	return 0
}

// endings make plurals, tenses and the names of peoples. All but s need a stem of five letters, so that Roman is not Roma.
var (
	endings       = setOf("s es e ed d ing y ies ied led ped al ful")
	peopleEndings = setOf("a n an ian ean ese ish en ia")
)

// inflected reports whether two words differ only in their endings, as refunds and refunded, or Canadian and Canada, do.
func inflected(a, b string) bool {
	for stem := 4; stem <= min(len(a), len(b)) && a[:stem] == b[:stem]; stem++ {
		isEnding := func(rest string) bool {
			return rest == "" || endings[rest] && (stem >= 5 || rest == "s") || peopleEndings[rest] && stem >= 5
		}
		if isEnding(a[stem:]) && isEnding(b[stem:]) {
			return true
		}
	}
	return false
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	width := len(b) + 1
	cells := make([]int, 3*width)
	older, last, row := cells[:width], cells[width:2*width], cells[2*width:]
	for j := range last {
		last[j] = j
	}
	for i := range a {
		row[0] = i + 1
		for j := range b {
			replace := last[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, last[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
		older, last, row = last, row, older
	}
	return last[len(b)]
}

// Nearest picks the stored value that wanted was probably meant to be: the same but for case, accents, punctuation
// or a typo, or else one that holds all its words. Numbers must agree, as A-1001 is no misspelling of A-1002.
func Nearest(wanted string, stored []string) (nearest string, ok bool) {
	target := words(wanted)
	if len(target) == 0 {
		return "", false
	}
	best := 0.0
	for _, candidate := range stored {
		if score := nearness(target, words(candidate)); candidate != wanted && (score > best || score == best && candidate < nearest) {
			best, nearest = score, candidate
		}
	}
	return nearest, best > 0
}

// LooselyLike picks a stored value that a LIKE pattern matches if case and accents are ignored.
func LooselyLike(pattern string, stored []string) (nearest string, ok bool) {
	wildcards := strings.NewReplacer(`\\%`, "%", `\\_`, "_", "%", ".*", "_", ".")
	matcher, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(fold(pattern))) + "$")
	if err != nil {
		return "", false
	}
	for _, candidate := range stored {
		if (!ok || candidate < nearest) && matcher.MatchString(fold(candidate)) {
			nearest, ok = candidate, true
		}
	}
	return nearest, ok
}

func nearness(target, candidate []string) float64 {
	joined := strings.Join(target, "")
	if joined == strings.Join(candidate, "") {
		return 2
	}
	if len(joined) < 4 {
		return 0
	}
	total := 0.0
	for _, word := range target {
		best := 0.0
		for _, other := range candidate {
			if word == other {
				best = 1
			} else if !hasDigit(word) && !hasDigit(other) {
				best = max(best, misspelt([]rune(word), []rune(other)))
				if inflected(word, other) {
					best = max(best, 0.6)
				}
			}
		}
		if best == 0 {
			return 0
		}
		total += best
	}
	return total / float64(max(len(target), len(candidate)))
}
