package figure

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"quern/frame"
	"quern/internal/domain"
	"quern/internal/locale"
)

// Text cells cost more to search than numbers, and a model has seen only the first rows.
const maxTextRows = 10_000

// Evidence is where a number may rightly come from.
type Evidence struct {
	Texts  []string // questions, printed output and the like
	Code   []string // only its thresholds, limits and years count
	Frames []*frame.Frame
}

// typed is a number in prose, standing for every value that rounds to it.
type typed struct {
	text             string
	value, tolerance float64
	scales           []float64
	offset           int // in code points
}

var (
	unit   = regexp.MustCompile(`^(?:\p{Zs}?%|(?:[kKMB]|bn| ?(?:thousand|million|billion|percent|per cent))\b)`)
	scales = map[string]float64{
		"%": 0.01, "percent": 0.01, "per cent": 0.01, "k": 1e3, "thousand": 1e3,
		"m": 1e6, "million": 1e6, "b": 1e9, "bn": 1e9, "billion": 1e9,
	}
	// conventions are numbers that state no finding: list markers, ordinals, and the usual levels of a test.
	conventions = regexp.MustCompile(`(?im)^\s*\d{1,2}[.)]\s|\(\d\)|\b\d+(?:st|nd|rd|th)\b|\^\d` +
		`|\b(?:80|90|95|99)[\s\p{Zs}]?%[\s-]*(?:[ck]i\b|[ck]onfiden|credible|prediction|forecast|interval|range|level|bootstrap)` +
		`|\b(?:1|5|10)\s?%\s*(?:level|significance)` +
		`|(?:[<>≤≥]=?|(?:alpha|α)\s*(?:=|of)|below|above|under|than|at the)\s*0?[.,](?:05|01|001|10?)\b` +
		`|\b0\.(?:05|01)\s+(?:level|threshold|significance)|\bper\s+10*(?:,000)*\b|\b(?:includes?|excludes?|contains?|crosses)\s+0\b`)
	parameter = regexp.MustCompile(`(?i)(?:[<>]=?|[!=]=|\blimit|\btop|\bfirst|\binterval|\bbetween\s+\S+\s+and|\bbetween|\b(?:where|and|or)\s+[\w."]+\s*=` +
		`|\b(?:head|tail|nlargest|nsmallest|rolling|forecast|get_forecast|ntile)\((?:steps=)?|\b(?:days|months|periods)=)\s*'?[\d.-]+|\b(?:19|20)\d\d\b`)
)

// Thresholds is the numbers and texts that the template's conditions compare with. Its prose may repeat them.
func (t *Template) Thresholds() string {
	var literals []string
	for _, side := range t.operands() {
		if side.reference == nil {
			literals = append(literals, bareFraction.ReplaceAllString(side.text, "${1}0."))
		}
	}
	return strings.Join(literals, " ")
}

// Ungrounded lists the numbers in prose that are nowhere in the evidence, even rounded.
func Ungrounded(prose string, l locale.Locale, evidence func() Evidence) []domain.Span {
	prose = conventions.ReplaceAllStringFunc(prose, func(usual string) string { return strings.Repeat(" ", utf8.RuneCountInString(usual)) })
	if !strings.ContainsAny(prose, "0123456789") {
		return nil
	}
	written := notationOf(l)
	numbers := typedNumbers(prose, written)
	if len(numbers) == 0 {
		return nil
	}
	known := evidence()
	for _, text := range known.Texts {
		numbers = withoutText(numbers, text)
		if written != english {
			numbers = withoutWritten(numbers, text, written)
		}
		numbers = withoutSpelled(numbers, text)
	}
	for _, code := range known.Code {
		numbers = withoutText(numbers, strings.Join(parameter.FindAllString(code, -1), " "))
	}
	for _, f := range known.Frames {
		numbers = withoutFrame(numbers, f)
	}
	var spans []domain.Span
	for _, number := range numbers {
		spans = append(spans, domain.Span{Text: number.text, Offset: number.offset})
	}
	return spans
}

func typedNumbers(prose string, written notation) []typed {
	var numbers []typed
	offset, counted := 0, 0
	for _, span := range written.numeral.FindAllStringIndex(prose, -1) {
		before, _ := utf8.DecodeLastRuneInString(prose[:span[0]])
		if before == '_' || unicode.Is(unicode.Latin, before) { // Part of a name, such as Q3.
			continue
		}
		digits, suffix := prose[span[0]:span[1]], unit.FindString(prose[span[1]:])
		number := typed{text: digits + suffix, value: written.parse(digits), tolerance: halfLastDigit(written.plain(digits)), scales: []float64{1}}
		offset, counted = offset+utf8.RuneCountInString(prose[counted:span[0]]), span[0]
		number.offset = offset
		if scale, ok := scales[strings.ToLower(strings.TrimSpace(suffix))]; ok {
			number.scales = append(number.scales, scale)
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func halfLastDigit(digits string) float64 {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(digits), "e")
	_, fraction, _ := strings.Cut(mantissa, ".")
	power, _ := strconv.Atoi(exponent)
	return 0.5000001 * math.Pow10(power-len(fraction))
}

func without(numbers []typed, value float64) []typed {
	return slices.DeleteFunc(numbers, func(n typed) bool {
		return slices.ContainsFunc(n.scales, func(scale float64) bool { return math.Abs(math.Abs(value)/scale-n.value) <= n.tolerance })
	})
}

func withoutText(numbers []typed, text string) []typed { return withoutWritten(numbers, text, english) }

func withoutWritten(numbers []typed, text string, written notation) []typed {
	if len(numbers) == 0 || !strings.ContainsAny(text, "0123456789") {
		return numbers
	}
	for _, span := range written.numeral.FindAllStringIndex(text, -1) {
		value := written.parse(text[span[0]:span[1]])
		numbers = without(numbers, value)
		if scale, ok := scales[strings.ToLower(strings.TrimSpace(unit.FindString(text[span[1]:])))]; ok {
			numbers = without(numbers, value*scale)
		}
	}
	return numbers
}

func withoutSpelled(numbers []typed, text string) []typed {
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if value, ok := domain.SpelledNumber(word); ok {
			numbers = without(numbers, float64(value))
		}
	}
	return numbers
}

func withoutFrame(numbers []typed, f *frame.Frame) []typed {
	numbers = without(numbers, float64(f.NumRows()))
	for column, about := range f.Columns() {
		numbers = withoutText(numbers, about.Name)
		for row := 0; row < f.NumRows() && len(numbers) > 0; row++ {
			if value, ok := f.Float(row, column); ok {
				numbers = without(numbers, value)
			} else if moment, ok := f.Time(row, column); ok && row < maxTextRows {
				numbers = withoutText(numbers, moment.Format(time.DateTime))
			} else if row < maxTextRows && about.Type != frame.Bytes {
				numbers = withoutText(numbers, f.Text(row, column))
			}
		}
	}
	return numbers
}
