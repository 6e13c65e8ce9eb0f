package report

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"quern/internal/domain"
)

// sketch writes prose with its structure in sight: # for a heading, > for each depth, and [s…] for a style.
func sketch(prose []paragraph) string {
	var written []string
	for _, p := range prose {
		line := strings.Repeat(">", p.Depth) + p.Marker
		if p.Heading {
			line += "#"
		}
		for _, s := range p.Spans {
			signs := ""
			for i, has := range []bool{s.Strong, s.Emphasis, s.Code} {
				if has {
					signs += "sec"[i : i+1]
				}
			}
			if signs != "" {
				s.Text = "[" + signs + " " + s.Text + "]"
			}
			line += s.Text
		}
		written = append(written, line)
	}
	return strings.Join(written, "|")
}

func TestProseIsTheUIsMarkdown(t *testing.T) {
	for words, want := range map[string]string{
		"":                                      "",
		"## Sales\nUp **a *lot***, see `x*y`.":  "#Sales|Up [s a ][se lot], see [c x*y].",
		"- a\n  - b\n\n3. c\n4. d":              ">•a|>>•b|>3.c|>4.d",
		"one\ntwo\n\n    indented":              "one\ntwo|indented",
		"price*quantity*2 and 2 ** 3":           "price*quantity*2 and 2 ** 3",
		`\*stars\* and C:\temp`:                 `*stars* and C:\temp`,
		"<b>x</b> [a](http://b) ![c](d) &amp;":  "<b>x</b> [a](http://b) ![c](d) &amp;",
		"```\nSELECT *\n```\n> quoted\n\n42.":   "[c SELECT *\n]|>quoted|>42.",
		"snake_case_name stays, and so does 東京": "snake_case_name stays, and so does 東京",
	} {
		assert.Equal(t, want, sketch(proseOf(words, nil)), words)
	}
}

func TestACellsTextIsNeverMarkup(t *testing.T) {
	signs := rapid.SampledFrom([]rune("*_`#->\\\n\t <&[]1.aé東🎉"))
	rapid.Check(t, func(t *rapid.T) {
		cell := rapid.StringOfN(signs, 1, 12, -1).Draw(t, "cell")
		before := rapid.SampledFrom([]string{"", "- ", "## 🏆 ", "é **", "a\n\n`"}).Draw(t, "before")
		after := rapid.SampledFrom([]string{"", "** leads", "`", "\n- next"}).Draw(t, "after")
		figure := domain.Figure{Text: cell, Offset: utf8.RuneCountInString(before)}
		var figures []string
		for _, p := range proseOf(before+cell+after, []domain.Figure{figure}) {
			for _, s := range p.Spans {
				if s.Figure {
					figures = append(figures, s.Text)
				}
			}
		}
		require.Equal(t, []string{cell}, figures)
	})
}
