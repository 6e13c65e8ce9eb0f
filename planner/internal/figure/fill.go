package figure

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/internal/locale"
)

// MaxBytes bounds what filling gives: a text with its figures and claims.
const MaxBytes = 1 << 20

const (
	notTyped    = '\f' // a blank that nobody types, so that no number or unit runs on through it
	maxListed   = 20
	figureBytes = 20 // what a figure counts for beside its text, so that empty ones are bounded too
)

// ErrTooLong means that MaxBytes was passed.
var ErrTooLong = errors.New("the filled-in answer is too long: leave long lists to the table")

// Filled is a template with its cells.
type Filled struct {
	Text    string
	Figures []domain.Figure
	Claims  []domain.Claim
	// Prose is Text with a blank for each character that was not typed into the template.
	Prose string
	// Untaken is the prose of the branches that were not taken.
	Untaken string
	Bytes   int // towards MaxBytes
}

// Fill reads the cells of the branches that are taken. An error quotes no cell and no row count.
func (t *Template) Fill(l locale.Locale, lookup Lookup) (Filled, error) {
	f := filler{locale: l, lookup: lookup, Filled: Filled{Figures: []domain.Figure{}, Claims: []domain.Claim{}}}
	if err := f.fill(t.nodes); err != nil {
		return Filled{}, err
	}
	f.Text, f.Prose, f.Untaken = string(f.text), string(f.prose), f.untaken.String()
	return f.Filled, nil
}

type filler struct {
	Filled
	locale      locale.Locale
	lookup      Lookup
	text, prose []rune
	untaken     strings.Builder
}

// piece is a figure, or else words of Quern's own between figures.
type piece struct {
	text   string
	figure *domain.Figure
}

func (f *filler) fill(nodes []node) error {
	pending, lastFigure := "", "" // Prose waits for the figure after it, which may drop its currency sign.
	for i, n := range nodes {
		switch {
		case n.prose != "":
			pending += withoutSignAfter(lastFigure, n.prose, i+1 < len(nodes) && nodes[i+1].tag != "")
			lastFigure = ""
		case n.tag != "":
			pieces, err := f.read(parseReference(insideOf(n.tag)), pending)
			if err != nil && strings.HasPrefix(n.tag, "{{") {
				return fmt.Errorf("placeholder %.120s: %w", n.tag, err)
			}
			if err != nil { // Braces in prose.
				f.typed(pending + n.tag)
				pending, lastFigure = "", ""
				continue
			}
			f.typed(strings.TrimSuffix(pending, signOf(pieces[0].text)))
			f.place(pieces)
			pending, lastFigure = "", pieces[len(pieces)-1].text
		default:
			f.typed(pending)
			pending, lastFigure = "", ""
			if err := f.choose(n.branches); err != nil {
				return err
			}
		}
		if f.Bytes > MaxBytes {
			return ErrTooLong
		}
	}
	f.typed(pending)
	return nil
}

func (f *filler) typed(prose string) {
	runes := []rune(prose)
	f.text, f.prose, f.Bytes = append(f.text, runes...), append(f.prose, runes...), f.Bytes+len(prose)
}

func (f *filler) place(pieces []piece) {
	for _, p := range pieces {
		if p.figure != nil {
			p.figure.Offset = len(f.text)
			f.Figures = append(f.Figures, *p.figure)
		}
		for _, r := range p.text {
			f.text, f.prose = append(f.text, r), append(f.prose, notTyped)
		}
		f.Bytes += len(p.text) + figureBytes
	}
}

// read gives at least one piece.
func (f *filler) read(ref reference, before string) ([]piece, error) {
	t, err := ref.resolve(f.lookup)
	if err != nil {
		return nil, err
	}
	if t.list != nil {
		return f.list(t, before)
	}
	figure, _, err := t.one(before, f.locale)
	return []piece{{figure.Text, &figure}}, err
}

func (f *filler) list(t target, before string) (pieces []piece, err error) {
	from, until := t.list.within(t.Rows)
	var items []piece
	for row := from; row < min(until, from+maxListed); row++ {
		figure, _, err := t.at(row, before, f.locale)
		if err != nil {
			return nil, err
		}
		items = append(items, piece{figure.Text, &figure})
	}
	rest, none := "+%s", "–"
	if f.locale.English() {
		rest, none = "%s more", "none"
	}
	if more := until - from - len(items); more > 0 {
		items = append(items, piece{text: fmt.Sprintf(rest, f.locale.Readable(numberValue(fmt.Sprint(more)).number))})
	}
	if len(items) == 0 {
		return []piece{{text: none}}, checkFormat(t.format)
	}
	const mark = "\x00"
	separators := strings.Split(f.locale.List(slices.Repeat([]string{mark}, len(items))), mark)
	for i, item := range items {
		pieces = append(pieces, piece{text: separators[i]}, item)
	}
	return pieces[1:], nil
}

// choose fills the first branch that holds, and records it as a claim.
func (f *filler) choose(branches []branch) error {
	claim := domain.Claim{Offset: len(f.text), Cells: []domain.Figure{}}
	taken, err := f.decide(branches, &claim)
	if err != nil {
		return err
	}
	for i, b := range branches {
		if i != taken {
			walk(b.nodes, func(n node) { f.untaken.WriteString(n.prose + " ") })
		}
	}
	if taken < 0 {
		return nil
	}
	place := len(f.Claims)
	f.Claims = append(f.Claims, claim)
	if err := f.fill(branches[taken].nodes); err != nil {
		return err
	}
	f.Claims[place].Text = string(f.text[claim.Offset:])
	f.Bytes += len(f.Claims[place].Text) + len(claim.Condition)
	return nil
}

// decide gives the index of the branch that holds, or -1, and gives the claim its condition and cells.
func (f *filler) decide(branches []branch, claim *domain.Claim) (int, error) {
	read := func(side operand) (value, error) {
		if side.reference == nil {
			return side.literal, nil
		}
		t, err := side.reference.resolve(f.lookup)
		if err != nil {
			return value{}, err
		}
		figure, held, err := t.one("", f.locale)
		figure.Offset = claim.Offset
		f.Bytes += len(figure.Text) + figureBytes
		if !slices.Contains(claim.Cells, figure) {
			claim.Cells = append(claim.Cells, figure)
		}
		return held, err
	}
	var failed []string
	for i, b := range branches {
		if b.condition == nil {
			claim.Condition = strings.Join(failed, " and ")
			return i, nil
		}
		holds, err := b.condition.holds(read)
		switch {
		case err != nil:
			return -1, fmt.Errorf("condition %.120s: %w", b.condition.text, err)
		case f.Bytes > MaxBytes:
			return -1, ErrTooLong
		case holds:
			claim.Condition = b.condition.text
			return i, nil
		}
		failed = append(failed, "not ("+b.condition.text+")")
	}
	return -1, nil
}

var (
	signOfFigure = regexp.MustCompile(`^[-+(]?([\p{Sc}%])|([\p{Sc}%])\)?$`)
	// A sign with a number after it belongs to that number.
	signAfter = regexp.MustCompile(`^\p{Zs}?([\p{Sc}%])(?:$|[^\d{])`)
)

// signOf is a figure's currency or percent sign, which need not be typed beside it. Locales put it on either side.
func signOf(figure string) string {
	if match := signOfFigure.FindStringSubmatch(figure); match != nil {
		return match[1] + match[2]
	}
	return ""
}

func withoutSignAfter(figure, prose string, beforeFigure bool) string {
	context := prose
	if beforeFigure {
		context += "{"
	}
	if at := signAfter.FindStringSubmatchIndex(context); at != nil && context[at[2]:at[3]] == signOf(figure) {
		return prose[at[3]:]
	}
	return prose
}
