package report

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"quern/internal/domain"
)

// paragraph is a block of prose. Lists are flattened, so that every format can set them the same way.
type paragraph struct {
	Heading bool `json:"heading"`
	// Marker begins an item of a list, and Depth counts the lists that the paragraph is in.
	Marker string `json:"marker"`
	Depth  int    `json:"depth"`
	Spans  []span `json:"spans"`
}

// span is a stretch of text in one style. A line break in it is one on the page.
type span struct {
	Text string `json:"text"`
	style
}

type style struct {
	Strong   bool `json:"strong"`
	Emphasis bool `json:"emphasis"`
	Code     bool `json:"code"`
	Figure   bool `json:"figure"`
}

func (p paragraph) plain() string {
	var text strings.Builder
	for _, span := range p.Spans {
		text.WriteString(span.Text)
	}
	return text.String()
}

// markdown is the UI's dialect: links, images and HTML stay as they were typed, so that words can neither link nor load.
var markdown = parser.NewParser(
	parser.WithBlockParsers(
		util.Prioritized(parser.NewThematicBreakParser(), 200), util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400), util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(indentedToo{parser.NewParagraphParser()}, 1000)),
	parser.WithInlineParsers(util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewEmphasisParser(), 500)))

// indentedToo takes the lines that would be indented code, which would otherwise be lost.
type indentedToo struct{ parser.BlockParser }

func (indentedToo) CanAcceptIndentedLine() bool { return true }

// product is the star in price*quantity.
var product = regexp.MustCompile(`[\pL\d)](\*)[\pL\d(]`)

// proseReader parses a copy of the words that has a letter for each byte of a figure, so a cell's text is never markup.
type proseReader struct {
	words      string
	masked     []byte
	inFigure   []bool
	paragraphs []paragraph
	// marker waits for the first paragraph of its item.
	marker string
}

func proseOf(words string, figures []domain.Figure) []paragraph {
	r := proseReader{words: words, masked: []byte(words), inFigure: make([]bool, len(words))}
	var starts []int // of each code point
	for start := range words {
		starts = append(starts, start)
	}
	for _, figure := range figures {
		if figure.Offset < 0 || figure.Offset >= len(starts) || !strings.HasPrefix(words[starts[figure.Offset]:], figure.Text) {
			continue
		}
		for i := range len(figure.Text) {
			r.masked[starts[figure.Offset]+i], r.inFigure[starts[figure.Offset]+i] = 'x', true
		}
	}
	for star := product.FindSubmatchIndex(r.masked); star != nil; star = product.FindSubmatchIndex(r.masked) {
		r.masked[star[2]] = 'x'
	}
	r.readBlocks(markdown.Parse(text.NewReader(r.masked)), 0)
	return r.paragraphs
}

func (r *proseReader) readBlocks(parent ast.Node, depth int) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.List:
			r.readList(node, depth+1)
		case *ast.Blockquote:
			r.readBlocks(node, depth+1)
		case *ast.FencedCodeBlock:
			r.begin(paragraph{Depth: depth})
			for i := range node.Lines().Len() {
				r.add(node.Lines().At(i), style{Code: true})
			}
		case *ast.Paragraph, *ast.TextBlock, *ast.Heading:
			r.begin(paragraph{Heading: node.Kind() == ast.KindHeading, Depth: depth})
			r.readInlines(node, style{})
		}
	}
}

func (r *proseReader) readList(list *ast.List, depth int) {
	number := list.Start
	for item := list.FirstChild(); item != nil; item = item.NextSibling() {
		r.marker = "•"
		if list.IsOrdered() {
			r.marker = strconv.Itoa(number) + "."
		}
		r.readBlocks(item, depth)
		if r.marker != "" { // An answer such as "42." is an empty item.
			r.begin(paragraph{Depth: depth})
		}
		number++
	}
}

func (r *proseReader) begin(next paragraph) {
	next.Marker, next.Spans, r.marker = r.marker, []span{}, ""
	r.paragraphs = append(r.paragraphs, next)
}

func (r *proseReader) readInlines(parent ast.Node, outer style) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		inner := outer
		switch node := node.(type) {
		case *ast.Text:
			r.add(node.Segment, outer)
			if node.SoftLineBreak() || node.HardLineBreak() {
				r.write("\n", outer)
			}
		case *ast.Emphasis:
			inner.Strong, inner.Emphasis = outer.Strong || node.Level == 2, outer.Emphasis || node.Level == 1
		case *ast.CodeSpan:
			inner.Code = true
		}
		r.readInlines(node, inner)
	}
}

// add writes a segment of the words themselves, without the backslashes that escape a sign.
func (r *proseReader) add(segment text.Segment, in style) {
	for at := segment.Start; at < segment.Stop; {
		if r.masked[at] == '\\' && !in.Code && at+1 < segment.Stop && util.IsPunct(r.masked[at+1]) {
			at++
		}
		_, size := utf8.DecodeRuneInString(r.words[at:])
		in.Figure = r.inFigure[at]
		r.write(r.words[at:at+size], in)
		at += size
	}
}

func (r *proseReader) write(piece string, in style) {
	current := &r.paragraphs[len(r.paragraphs)-1]
	if last := len(current.Spans) - 1; last >= 0 && current.Spans[last].style == in {
		current.Spans[last].Text += piece
	} else {
		current.Spans = append(current.Spans, span{Text: piece, style: in})
	}
}
