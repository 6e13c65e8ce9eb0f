package ingest

import (
	"net/netip"
	"strconv"
	"strings"

	"quern/internal/ingest/grid"
	"quern/internal/ingest/literal"
)

// spelling is what the way a column's numbers are written says: whether they are amounts, or labels that
// only look like numbers, such as versions, addresses and lists of choices.
type spelling struct {
	codes, padded example // 12E3, 00420
	// respelled are values that a number would show otherwise: 1.10, +44, 555.123.456. With 2.0 and "2.", zeroed.
	respelled, zeroed example
	signedPadding     bool // -089.15, or any signed fraction beside padded values
	addresses         int  // 192.168.100.102

	fractions int  // values written with one
	quantity  bool // some value is negative or has a unit, as no label does
	// unlikePair says that some fraction is not just two small numbers side by side, as 1,3 and 4.10 are.
	unlikePair bool
	// rising counts pairs such as 1,3 that could list two choices, and halves those of them such as 1,5.
	rising, halves int
	// minors has, for each number before the mark, a bit for each after it. It is dropped once one is not a small count.
	minors     map[int]uint64
	unnumbered bool
}

func (s *spelling) observe(n literal.Number, cell grid.Cell, line int) {
	s.quantity = s.quantity || n.Unit != "" || n.Negative && (n.Fraction != "" || n.Padded())
	s.signedPadding = s.signedPadding || (n.Negative || n.Plus || n.Unit != "") && (n.Padded() || n.Fraction != "")
	typed := cell.Kind != grid.Number // a stored number has no spelling of its own
	if n.Fraction != "" {
		s.observeFraction(n, typed)
	}
	if !typed {
		return
	}
	if n.Code {
		s.codes.note(line, cell.Text)
	} else if n.Padded() {
		s.padded.note(line, cell.Text)
	}
	if n.Groups == 3 {
		if _, err := netip.ParseAddr(cell.Text); err == nil {
			s.addresses++
		}
	}
	endsInZero := n.Fraction != "" && n.Fraction[len(n.Fraction)-1] == '0'
	dialled := n.Plus || n.Groups > 1 && !strings.Contains(cell.Text, ",")
	if !endsInZero && !n.BareMark && !dialled {
		return
	}
	if _, scale := n.Shape(); scale == 0 && !dialled {
		s.zeroed.note(line, cell.Text)
	} else {
		s.respelled.note(line, cell.Text)
	}
}

func (s *spelling) observeFraction(n literal.Number, typed bool) {
	s.fractions++
	isPair := n.Whole != "" && len(n.Whole) <= 4 && len(n.Fraction) <= 2 && (len(n.Fraction) == 1 || n.Fraction[0] != '0') && n.Exponent == 0
	if !isPair {
		s.unlikePair, s.unnumbered, s.minors = true, true, nil
		return
	}
	major, _ := strconv.Atoi(n.Whole)
	minor, _ := strconv.Atoi(n.Fraction)
	s.unlikePair = s.unlikePair || major > 99 // 2024.10 may still be a month
	if typed && major > 0 && major < minor && minor < 10 {
		s.rising++
		if minor == 5 {
			s.halves++
		}
	}
	// Sections and versions seldom count to 50, and prices often end in it.
	if s.unnumbered || minor >= 50 {
		s.unnumbered, s.minors = true, nil
		return
	}
	if s.minors == nil {
		s.minors = map[int]uint64{}
	}
	if typed || minor%10 != 0 {
		s.minors[major] |= 1 << minor
	}
}

// countsPastNine knows numbered labels by 1.2 beside 1.20, or by 3.10 after 3.8.
func (s *spelling) countsPastNine() bool {
	const oneToNine = 1<<10 - 2
	for _, minors := range s.minors {
		if minors&(1<<10) != 0 && minors&oneToNine != 0 {
			return true
		}
		for minor := 2; minor < 5; minor++ {
			if minors&(1<<minor) != 0 && minors&(1<<(minor*10)) != 0 {
				return true
			}
		}
	}
	return false
}

// listsChoices reports whether the values with a comma are several, each could be two choices in order, and not all are halves.
func (s *spelling) listsChoices() bool {
	return !s.quantity && s.rising == s.fractions && s.rising > 1 && s.halves < s.rising
}

// codeIn gives a value whose spelling is a code's, if there is one. Zeros in front are mere padding on signed values
// and on amounts with a fraction.
func (c *column) codeIn(mark int) example {
	s := &c.profile.numbers[mark].spelling
	isPadding := s.signedPadding && (s.quantity || !c.topic.identifies() && c.topic != contacts) || c.topic == amounts && s.fractions > 0
	if s.codes.count > 0 || isPadding {
		return s.codes
	}
	return s.padded
}

// labelIn gives a value that reading the column as numbers would change, if the column holds labels.
func (c *column) labelIn(mark int) example {
	numbers := &c.profile.numbers[mark]
	switch s := &numbers.spelling; {
	case s.quantity || c.topic == amounts:
		return example{}
	case s.addresses == numbers.fit, s.countsPastNine(), c.topic.identifies() && s.respelled.count > 0:
		return s.respelled
	case c.topic == contacts && (s.fractions == 0 || numbers.scale > 2):
		return s.respelled
	case c.topic == numbering && c.profile.markMatters.count > 0:
		return c.profile.markMatters
	case c.topic == numbering, c.topic == keys && numbers.scale > 0:
		return s.zeroed // but ids such as 7.0 are whole numbers that pandas wrote
	default:
		return example{}
	}
}
