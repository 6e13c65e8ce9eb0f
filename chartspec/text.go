package chartspec

import (
	"cmp"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/internal/locale"
)

const (
	missingLabel = "(missing)"
	maxLabel     = 80
	maxTitle     = 120
)

var (
	camelHump  = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	acronyms   = []string{"id", "usd", "eur", "gbp", "url", "sku", "aov", "mrr", "arr", "ltv", "ctr", "roi", "ci", "utc", "vat"}
	jsBuiltins = regexp.MustCompile(`^(__\w+__|constructor|hasOwnProperty|isPrototypeOf|propertyIsEnumerable|toLocaleString|toString|valueOf)$`)
	// Vega-Lite pastes a channel's title into an expression, and does not escape all that needs it.
	titleEscapes = strings.NewReplacer(`\`, "⧵", `"`, "”")
)

func words(name string) []string {
	return strings.FieldsFunc(camelHump.ReplaceAllString(name, "$1 $2"), func(r rune) bool {
		return r == '_' || unicode.IsSpace(r) || unicode.IsControl(r)
	})
}

// readableTitle turns total_revenue_usd into "Total revenue USD".
func readableTitle(name string) string {
	parts := words(name)
	if len(parts) == 0 || name == "?column?" {
		return "Value"
	}
	for i, word := range parts {
		if slices.Contains(acronyms, strings.ToLower(word)) {
			parts[i] = strings.ToUpper(word)
		} else if !strings.Contains(name, " ") {
			parts[i] = lowerFirst(word)
		}
	}
	title := titleEscapes.Replace(clip(strings.Join(parts, " "), maxLabel))
	first, size := utf8.DecodeRuneInString(title)
	return string(unicode.ToUpper(first)) + title[size:]
}

// lowerFirst readies a title for the middle of a sentence. It leaves an acronym alone.
func lowerFirst(title string) string {
	first, size := utf8.DecodeRuneInString(title)
	if second, _ := utf8.DecodeRuneInString(title[size:]); !unicode.IsLower(second) {
		return title
	}
	return string(unicode.ToLower(first)) + title[size:]
}

func readableLabel(text string) string { return harmless(cmp.Or(clip(text, maxLabel), "(blank)")) }

// harmless adds an invisible space to names such as constructor, which Vega would find in every plain object.
func harmless(text string) string {
	if jsBuiltins.MatchString(text) {
		return text + "\u200b"
	}
	return text
}

// clip makes one line of at most limit characters.
func clip(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*limit)]), " "))
	if len(runes) > limit {
		runes = append(runes[:limit-1], '…')
	}
	return string(runes)
}

// names hands out each name once.
type names map[string]int

func (n names) unique(name string) string {
	if n[name]++; n[name] == 1 {
		return name
	}
	return n.unique(name + " (" + strconv.Itoa(n[name]) + ")")
}

func plainNumber(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// count is for notes, which are in English.
func count(n int) string { return locale.Locale{}.Readable(big.NewRat(int64(n), 1)) }

// joinTitles lists columns in an English sentence: "Actual, forecast and target".
func joinTitles(fields ...*field) string { return listTitles(locale.Locale{}, fields) }

func listTitles(reader locale.Locale, fields []*field) string {
	var titles []string
	for i, f := range fields {
		if i > 0 && reader.English() {
			titles = append(titles, lowerFirst(f.title))
		} else {
			titles = append(titles, f.title)
		}
	}
	return reader.List(titles)
}

// titleBy is "Revenue by month and region". Other languages get a dash, rather than an English word among their own.
func (l *layout) titleBy(measures []*field, dimensions ...*field) string {
	what, by := listTitles(l.locale, measures), listTitles(l.locale, present(dimensions...))
	switch {
	case by == "":
		return what
	case l.locale.English():
		return what + " by " + lowerFirst(by)
	default:
		return what + " – " + by
	}
}
