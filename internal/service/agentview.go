package service

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"quern/fault"
	"quern/frame"
	"quern/internal/domain"
	"quern/internal/store"
)

// An agent's context is small, so all that a result holds of a run draws on one allowance, what matters most first.
const (
	resultBytes = 48 << 10
	tableBytes  = 24 << 10
	textBytes   = 4 << 10
	lineBytes   = 500
	nameBytes   = 100
	// leadingRows are shown of a table that only feeds later steps.
	leadingRows = 5
	// Specs are for the agent's host to draw, and take nothing from the allowance.
	maxSpecBytes = 512 << 10
	maxSpecs     = 6
)

const (
	privateNote = "A private source was read, so the answer, rows, charts and printed output are withheld from you. " +
		"Give the user the link, where they see all of it."
	cutNote = "Some of this result was left out for its size. Select fewer rows and columns, or give the user the link."
)

// AgentResult is what an agent learns of a run that has ended.
type AgentResult struct {
	Run     string        `json:"run"`
	Link    string        `json:"link,omitempty"`
	Status  domain.Status `json:"status"`
	Private bool          `json:"private,omitempty"`
	Answer  string        `json:"answer,omitempty"`
	// Template stands for the Answer to a question about a private source: its words, with the placeholders unfilled.
	Template string           `json:"template,omitempty"`
	Clarify  string           `json:"clarify,omitempty"`
	Error    *fault.Error     `json:"error,omitempty"`
	Warnings []domain.Warning `json:"warnings,omitempty"`
	Notes    []string         `json:"notes,omitempty"`
	Verified bool             `json:"verified,omitempty"`
	Figures  []agentFigure    `json:"figures,omitempty"`
	Claims   []agentClaim     `json:"claims,omitempty"`
	Blocks   []agentBlock     `json:"blocks,omitempty"`
	Steps    []agentStep      `json:"steps,omitempty"`

	// Charts are Vega-Lite specs, and Image is the first as a PNG.
	Charts []json.RawMessage `json:"-"`
	Image  []byte            `json:"-"`
}

type agentFigure struct {
	Text string `json:"text"`
	// From is as a placeholder would name it.
	From string `json:"from"`
}

type agentClaim struct {
	Text      string `json:"text"`
	Condition string `json:"condition"`
}

type agentBlock struct {
	Kind  string `json:"kind"`
	Title string `json:"title,omitempty"`
	Step  string `json:"step,omitempty"`
	Text  string `json:"text,omitempty"`
}

type agentStep struct {
	Name     string         `json:"name"`
	Kind     string         `json:"kind"`
	Status   domain.Status  `json:"status"`
	Code     string         `json:"code,omitempty"`
	Error    *fault.Error   `json:"error,omitempty"`
	Columns  []frame.Column `json:"columns,omitempty"`
	Rows     [][]any        `json:"rows,omitempty"`
	RowCount *int           `json:"row_count,omitempty"`
	Printed  string         `json:"printed,omitempty"`
	Note     string         `json:"note,omitempty"`
}

// agentView fills a result within the allowance.
type agentView struct {
	run  store.Run
	told domain.Retelling
	left int
	cut  bool
}

// viewForAgent copies field by field, so that what a run gains later stays out until it has been judged.
func viewForAgent(run store.Run) AgentResult {
	v := &agentView{run: run, left: resultBytes}
	result := AgentResult{Run: run.ID, Status: run.Status}
	if run.Retelling == nil { // The planner did not end it, so nothing says what is private. The failure is the server's own.
		result.Error = v.failure(run.Error, "")
		return result
	}
	v.told = *run.Retelling
	result.Private, result.Clarify, result.Error = v.told.Private, v.text(run.Clarify, textBytes), v.failure(run.Error, v.told.Error)
	for _, advice := range v.told.Advice {
		result.Notes = append(result.Notes, v.text(advice, lineBytes))
	}
	if v.told.Private {
		result.Notes = append(result.Notes, privateNote)
		result.Warnings = v.warnings(slices.Concat(run.Request.Warnings, v.told.Warnings))
		if run.Request.Plan == nil && run.Plan != nil {
			result.Template = v.text(run.Plan.Answer, textBytes)
		}
		result.Steps = v.steps()
	} else {
		result.Warnings, result.Answer, result.Verified = v.warnings(run.Warnings), v.text(run.Answer, 2*textBytes), run.Verified
		if run.ChartNote != "" {
			result.Notes = append(result.Notes, v.text(run.ChartNote, lineBytes))
		}
		result.Blocks, result.Steps, result.Charts = v.blocks(), v.steps(), chartsOf(run.Outcome)
		result.Figures, result.Claims = v.grounds()
	}
	if v.cut {
		result.Notes = append(result.Notes, cutNote)
	}
	return result
}

// clipped cuts text that is longer than that many bytes, and marks the cut.
func clipped(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:max(most, 0)], "") + "…"
}

func (v *agentView) text(text string, most int) string {
	kept := clipped(text, min(most, max(v.left, 0)))
	v.left, v.cut = v.left-len(kept), v.cut || kept != text
	return kept
}

// affords takes an item from the allowance, if there is room for it.
func (v *agentView) affords(item any) bool {
	encoded, _ := json.Marshal(item) // It is plain data.
	if len(encoded) > v.left {
		v.cut = true
		return false
	}
	v.left -= len(encoded)
	return true
}

// failure uses the private message if there is one. It keeps a message's end, where a traceback has its cause.
func (v *agentView) failure(failure *fault.Error, private string) *fault.Error {
	if failure == nil {
		return nil
	}
	message := failure.Message
	if private != "" {
		message = private
	}
	if len(message) > textBytes {
		message = clipped(message, textBytes/4) + strings.ToValidUTF8(message[len(message)-textBytes/2:], "")
	}
	return &fault.Error{Class: failure.Class, Message: v.text(message, textBytes)}
}

func (v *agentView) stepName(id string) string { return stepByID(v.run.Steps, id).Name }

func (v *agentView) warnings(all []domain.Warning) (warnings []domain.Warning) {
	for _, warning := range all {
		if warning.StepID != "" {
			warning.Message = "Step " + v.stepName(warning.StepID) + ": " + warning.Message
		}
		if shown := (domain.Warning{Code: warning.Code, Message: clipped(warning.Message, 2*lineBytes)}); v.affords(shown) {
			warnings = append(warnings, shown)
		}
	}
	return warnings
}

func (v *agentView) blocks() (blocks []agentBlock) {
	for _, block := range v.run.Blocks {
		lines := []string{block.Text, block.Note}
		for _, tile := range block.Tiles {
			line := tile.Label + ": " + tile.Text
			if tile.Change != nil {
				line += " (" + tile.Change.Text + ")"
			}
			lines = append(lines, line)
		}
		blocks = append(blocks, agentBlock{
			Kind: block.Kind, Title: v.text(block.Title, nameBytes), Step: v.stepName(block.StepID),
			Text: v.text(strings.TrimSpace(strings.Join(lines, "\n")), textBytes),
		})
	}
	return blocks
}

// grounds say where the answer's figures and verdicts came from.
func (v *agentView) grounds() (figures []agentFigure, claims []agentClaim) {
	for _, claim := range v.run.Claims {
		if shown := (agentClaim{Text: claim.Text, Condition: claim.Condition}); v.affords(shown) {
			claims = append(claims, shown)
		}
	}
	for _, figure := range v.run.Figures {
		shown := agentFigure{Text: figure.Text, From: fmt.Sprintf("%s.%s[%d]", figure.Step, figure.Column, figure.Row)}
		if figure.Count {
			shown.From = "len " + figure.Step
		}
		if v.affords(shown) {
			figures = append(figures, shown)
		}
	}
	return figures, claims
}

func chartsOf(run domain.Outcome) (specs []json.RawMessage) {
	for _, block := range blocksShown(run, nil) {
		if block.Chart != nil {
			specs = append(specs, block.Chart)
		}
	}
	return specs
}

// steps spends on the main table first, and then from the last step back.
func (v *agentView) steps() []agentStep {
	all, main := v.run.Steps, mainStep(v.run.Outcome)
	steps := make([]agentStep, len(all))
	if at := slices.IndexFunc(all, func(step domain.Step) bool { return step.ID == main }); at >= 0 {
		steps[at] = v.step(all[at], previewRows)
	}
	for i, step := range slices.Backward(all) {
		feeds := slices.ContainsFunc(all[i+1:], func(later domain.Step) bool { return slices.Contains(later.Inputs, step.Name) })
		switch {
		case step.ID == main:
		case feeds:
			steps[i] = v.step(step, leadingRows)
		default:
			steps[i] = v.step(step, previewRows)
		}
	}
	return steps
}

func (v *agentView) step(step domain.Step, rows int) agentStep {
	hidden, isHidden := v.told.Hidden[step.ID]
	shown := agentStep{Name: step.Name, Kind: step.Kind, Status: step.Status}
	if step.Error != nil && isHidden {
		shown.Error = v.failure(&fault.Error{Class: step.Error.Class, Message: hidden.Error}, "")
	} else {
		shown.Error = v.failure(step.Error, "")
	}
	switch page := step.Result; {
	case page == nil:
	case isHidden:
		shown.Note = "It gave " + hidden.Rows + "."
		for i, name := range hidden.Columns {
			shown.Columns = append(shown.Columns, frame.Column{Name: name, Type: page.Columns[i].Type})
		}
		if !v.affords(shown.Columns) {
			shown.Columns = nil
		}
	case v.affords(page.Columns):
		fitting := page.Within(int64(min(tableBytes, v.left))).Rows
		shown.Columns, shown.RowCount = page.Columns, &page.RowCount
		if fitting = fitting[:min(rows, len(fitting))]; v.affords(fitting) {
			shown.Rows = fitting
		}
		if len(shown.Rows) < page.RowCount {
			shown.Note = fmt.Sprintf("These are the first %d of %d rows. Let a step add them up or rank them.", len(shown.Rows), page.RowCount)
		}
	}
	if !isHidden {
		shown.Printed = v.text(strings.TrimSpace(step.Stdout+"\n"+step.Stderr), textBytes)
	}
	shown.Code = v.text(v.codeOf(step), textBytes/2)
	return shown
}

// codeOf leaves out what the agent wrote itself. In a private run it gives only what Quern's model wrote or may read,
// as saved code can hold values.
func (v *agentView) codeOf(step domain.Step) string {
	switch asked := v.run.Request; {
	case v.told.Private && asked.Plan == nil:
		return domain.Text(domain.Planned(step))
	case v.told.Private, asked.ByAgent && step.Query == nil:
		return ""
	case step.Kind == domain.KindExplain: // Its SQL is only the scan that the search begins with.
		return domain.Text(domain.Planned(step))
	}
	return step.Code
}
