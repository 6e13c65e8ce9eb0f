package briefing

import (
	"context"
	"fmt"
	"strings"

	"quern/frame"
	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/executor"
	"quern/planner/internal/prompt"
	"quern/planner/internal/words"
)

const (
	viewRows    = 40
	viewColumns = 60
	viewCost    = 6000 // for one step
)

// SandboxRestarted tells the model that its variables are gone.
const SandboxRestarted = "The sandbox has restarted, so earlier variables are gone. Earlier tables still work as inputs; run earlier code again for anything else."

// Report tells how steps ended. A failure gets the most room, as the model has to act on it.
func (b *Briefing) Report(x *executor.Executor, steps []*domain.Step) (parts []string) {
	room := b.Prompt.FeedbackRoom()
	for _, step := range steps {
		share := room / (len(steps) + 1)
		if step.Error != nil {
			share = room / 2
		}
		parts = append(parts, View(x, step, min(share, viewCost)))
		if step.SandboxRestarted {
			parts = append(parts, SandboxRestarted)
		}
	}
	return parts
}

// ShowsResults reports whether a step's View holds what it found: its rows, that it has none, or what it printed.
func ShowsResults(x *executor.Executor, step *domain.Step) bool {
	return step.Status == domain.Succeeded && !x.Hidden(step) && (step.Result != nil || step.Stdout != "")
}

// Outlines give the columns of steps' tables, and nothing of their rows.
func (b *Briefing) Outlines(x *executor.Executor, steps []*domain.Step) (parts []string) {
	room := b.Prompt.FeedbackRoom() / (len(steps) + 1)
	for _, step := range steps {
		if step.Result != nil {
			parts = append(parts, "Step "+step.Name+":\n"+prompt.Fence(tableView(x, step, true, room)))
		}
	}
	return parts
}

// View is all that the model ever learns of a step's outcome, so the privacy switch is applied here.
func View(x *executor.Executor, step *domain.Step, room int) string {
	hidden := x.Hidden(step)
	head, data := fmt.Sprintf("Step %s succeeded", step.Name), []string{}
	switch {
	case step.Error != nil:
		head = fmt.Sprintf("Step %s failed with %s", step.Name, step.Error.Class)
		data = append(data, clip.Middle(x.ShownError(step), room*2/3))
	case step.Status != domain.Succeeded:
		head = fmt.Sprintf("Step %s was stopped before it ended", step.Name)
	case step.Result != nil:
		head += " with " + rowCount(step.Result, hidden)
		data = append(data, tableView(x, step, hidden, room*3/4))
	}
	for _, finding := range x.Findings(step) {
		if hidden {
			finding.Message = finding.PrivateMessage
		}
		data = append(data, "warning "+finding.Code+": "+finding.Message)
	}
	if files := fileNames(x, step.Files); len(files) > 0 {
		data = append(data, "files written: "+clip.Line(strings.Join(files, ", "), room/4))
	}
	if hidden && step.Stdout+step.Stderr != "" {
		head += "; what it printed is withheld"
	} else {
		data = append(data, printed(step, room-clip.Cost(strings.Join(data, "\n")))...)
	}
	if len(data) == 0 {
		return head + "."
	}
	return head + ":\n" + prompt.Fence(strings.Join(data, "\n"))
}

func printed(step *domain.Step, room int) (parts []string) {
	if step.Stdout != "" && step.Stderr != "" {
		room /= 2
	}
	if text := clip.Middle(strings.TrimSpace(step.Stdout), room); text != "" {
		parts = append(parts, "stdout:\n"+text)
	}
	if text := clip.Middle(strings.TrimSpace(step.Stderr), room); text != "" {
		parts = append(parts, "stderr:\n"+text)
	}
	return parts
}

func rowCount(page *frame.Page, hidden bool) string {
	switch {
	case page.Truncated:
		return "more rows than the limit, so its table was cut"
	case hidden && page.RowCount > 1:
		return "several rows"
	}
	return words.Count(page.RowCount, "row")
}

func tableView(x *executor.Executor, step *domain.Step, hidden bool, room int) string {
	page := step.Result
	names := x.ShownColumns(step, page.Columns)
	header := make([]string, min(len(names), viewColumns))
	for i := range header {
		header[i] = fmt.Sprintf("%s (%s)", clip.Line(names[i], 100), page.Columns[i].Type)
	}
	text := "columns: " + clip.Line(strings.Join(header, ", "), max(room/2, 200))
	if len(names) > len(header) {
		text += fmt.Sprintf(", and %d more", len(names)-len(header))
	}
	if hidden {
		return text + "\nThe rows are withheld."
	}
	shown := 0
	for _, row := range executor.RowTexts(page, viewRows, viewColumns) {
		line := fmt.Sprintf("\n%d: %s", shown, clip.Line(row, room/2))
		if clip.Cost(text)+clip.Cost(line) > room && shown > 0 {
			break
		}
		text += line
		shown++
	}
	if shown < page.RowCount {
		text += fmt.Sprintf("\n(%s not shown)", words.Count(page.RowCount-shown, "more row"))
	}
	return text
}

func fileNames(x *executor.Executor, files []domain.File) (names []string) {
	for _, file := range files {
		if x.MayName(file.Path) {
			names = append(names, prompt.JSON(file.Path))
		} else {
			names = append(names, "(name withheld)")
		}
	}
	return names
}

// ListFiles is empty if there are none, or if the store fails: a step that needs a file will then say why.
func ListFiles(ctx context.Context, x *executor.Executor, room int) string {
	if x.Config().Files == nil {
		return ""
	}
	all, _ := x.Config().Files.List(ctx)
	if len(all) == 0 {
		return ""
	}
	lines := fileNames(x, all)
	if !x.Private() {
		for i, file := range all {
			lines[i] += fmt.Sprintf(" (%d bytes)", file.Size)
		}
	}
	text := clip.Lines(lines, room)
	if shown := strings.Count(text, "\n") + 1; shown < len(lines) {
		text += fmt.Sprintf("\nand %d more", len(lines)-shown)
	}
	return prompt.Fence(text)
}
