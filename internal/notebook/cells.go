package notebook

import (
	"bytes"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
)

// cell is a cell of nbformat 4.5.
type cell map[string]any

func markdown(paragraphs ...string) cell {
	return cell{"cell_type": "markdown", "metadata": struct{}{}, "source": strings.Join(paragraphs, "\n\n")}
}

func code(lines ...string) cell {
	return cell{"cell_type": "code", "metadata": struct{}{}, "source": strings.Join(lines, "\n"), "execution_count": nil, "outputs": []cell{}}
}

// folded hides a cell's source until it is clicked.
func (c cell) folded() cell {
	c["metadata"] = map[string]any{"jupyter": map[string]bool{"source_hidden": true}}
	return c
}

func encode(cells []cell) ([]byte, error) {
	for i, c := range cells {
		c["id"] = "cell-" + strconv.Itoa(i)
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	kernel := map[string]string{"name": "python3", "display_name": "Python 3", "language": "python"}
	err := encoder.Encode(map[string]any{"nbformat": 4, "nbformat_minor": 5, "metadata": map[string]any{"kernelspec": kernel}, "cells": cells})
	return out.Bytes(), err
}

// Jupyter reads $ as the start of a formula, unless it stands in an element of its own.
var markup = strings.NewReplacer(
	"&", "&amp;", "<", "&lt;", "$", "<span>$</span>", `\`, "&#92;", "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "#", `\#`, "~", `\~`, "|", `\|`,
)

// prose keeps text from being read as Markdown or HTML.
func prose(text string) string { return markup.Replace(text) }

func heading(level int, text string) string {
	return strings.Repeat("#", level) + " " + prose(strings.Join(strings.Fields(text), " "))
}

var backticks = regexp.MustCompile("`{3,}")

// fenced quotes code in a fence that is longer than any in it.
func fenced(language, source string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(source, -1) {
		fence = max(fence, run+"`")
	}
	return fence + language + "\n" + source + "\n" + fence
}
