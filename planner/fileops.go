package planner

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/files"
	"quern/planner/internal/prompt"
	"quern/pyexec"
)

// fileOp is a model's request to list, read, write or look at files.
type fileOp struct {
	Op, Path, Text      string
	Offset, Limit, Page int
}

func (op fileOp) cleanPath() (string, error) {
	clean := path.Clean(op.Path)
	if !fs.ValidPath(clean) || clean == "." {
		return "", fmt.Errorf("%.80q is not a path inside the working directory", op.Path)
	}
	return clean, nil
}

// writeSteps makes a step of each write. So it stays within the sandbox's limits, shows in the trace, and is saved with the plan.
func (d *dialogue) writeSteps(ops []fileOp, f *feedback) []PlanStep {
	var steps []PlanStep
	for _, op := range ops {
		if op.Op != "write" {
			continue
		}
		if name, err := op.cleanPath(); err != nil {
			f.say(err.Error())
		} else {
			steps = append(steps, PlanStep{
				Name: domain.Identifier("write_" + clip.Line(name, 60)), Kind: KindPython, Purpose: "Write " + name, Code: files.WriteCode(name, op.Text),
			})
		}
	}
	return steps
}

// serveRequests answers what a reply asked to see. It runs after the reply's steps, so it sees their files.
func (d *dialogue) serveRequests(ctx context.Context, said modelReply, f *feedback) error {
	room := d.brief.FeedbackRoom() / max(len(said.Describe)+len(said.FileOps), 1)
	for _, request := range said.Describe {
		f.say(d.describe(ctx, request, room))
	}
	for _, op := range said.FileOps {
		if op.Op == "write" {
			continue
		}
		err := d.serveFileOp(ctx, op, room, f)
		if ctx.Err() != nil || hasClass(err, fault.Interrupted) {
			return cmp.Or(ctx.Err(), err)
		} else if err != nil {
			f.say(fmt.Sprintf("Cannot %.20s %.200q:\n%s", op.Op, op.Path, prompt.Fence(clip.Middle(err.Error(), room))))
		}
	}
	return nil
}

func (d *dialogue) serveFileOp(ctx context.Context, op fileOp, room int, f *feedback) error {
	if op.Op == "list" {
		f.say("Files in the working directory:\n" + cmp.Or(d.listFiles(ctx, room), "none"))
		return nil
	}
	name, err := op.cleanPath()
	switch {
	case op.Op != "read" && op.Op != "look":
		return fmt.Errorf("op %.20q is not list, read, write or look", op.Op)
	case op.Op == "read" && strings.HasPrefix(op.Path, skillsDir):
		return d.readSkillFile(op, room, f)
	case err != nil:
		return err
	case d.private():
		return fmt.Errorf("the data is private, so the content of %s is withheld; steps can still use the file", name)
	case op.Op == "look":
		return d.look(ctx, name, max(op.Page, 1), room, f)
	case d.Files == nil:
		return fs.ErrNotExist
	}
	content, err := d.Files.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	text, err := files.ReadLines(content, op.Offset, op.Limit, room)
	if err == nil {
		d.filesRead = append(d.filesRead, text)
		f.say(fmt.Sprintf("File %q:\n%s", name, prompt.Fence(text)))
	}
	return err
}

// look renders a page in the sandbox, as an image decoder must not meet a stranger's file outside it.
func (d *dialogue) look(ctx context.Context, name string, page, room int, f *feedback) error {
	if d.Profile != pyexec.Workspace {
		return fmt.Errorf("looking at %s needs a workspace sandbox", name)
	}
	var image []byte
	planned := PlanStep{Name: "look", Kind: KindPython, Purpose: "Look at " + name, Code: files.LookCode(name, page, d.Model.vision)}
	step, err := d.track(ctx, planned, func(step *record) error {
		err := d.runCode(ctx, step)
		image = files.ImageIn(step.Table)
		step.Table, step.aside = nil, true
		return err
	})
	if err != nil {
		return err
	}
	f.say(fmt.Sprintf("File %q:\n%s", name, prompt.Fence(clip.Middle(step.Stdout, room))))
	if step.SandboxRestarted {
		f.say(sandboxRestarted)
	}
	if image != nil {
		f.images = append(f.images, image)
	}
	return nil
}

// listFiles is empty if there are none, or if the store fails: a step that needs a file will then say why.
func (b *branch) listFiles(ctx context.Context, room int) string {
	if b.Files == nil {
		return ""
	}
	all, _ := b.Files.List(ctx)
	if len(all) == 0 {
		return ""
	}
	lines, private := b.shownFiles(all), b.private()
	for i, file := range all {
		if !private {
			lines[i] += fmt.Sprintf(" (%d bytes)", file.Size)
		}
	}
	text := clip.Lines(lines, room)
	if shown := strings.Count(text, "\n") + 1; shown < len(lines) {
		text += fmt.Sprintf("\nand %d more", len(lines)-shown)
	}
	return prompt.Fence(text)
}

// HasMacros reports whether an office file carries macros. It unpacks nothing, so it is safe on any upload.
func HasMacros(path string, content io.Reader) bool {
	return files.NamesDocument(path) && files.HasMacros(content)
}

// warnOfMacrosIn checks the files that a step wrote, and those that its code names.
func (r *run) warnOfMacrosIn(ctx context.Context, step *record) {
	wrote := func(name string) bool {
		return slices.ContainsFunc(step.Files, func(file pyexec.File) bool { return file.Path == name })
	}
	if files.NamesDocument(step.Code) || slices.ContainsFunc(step.Files, func(file pyexec.File) bool { return files.NamesDocument(file.Path) }) {
		r.warnOfMacros(ctx, func(name string) bool { return wrote(name) || strings.Contains(step.Code, path.Base(name)) })
	}
}

// warnOfMacros warns once for each file. One that cannot be read gets no warning, as no step could open it either.
func (r *run) warnOfMacros(ctx context.Context, concerns func(path string) bool) {
	if r.Files == nil {
		return
	}
	all, _ := r.Files.List(ctx)
	for _, file := range all {
		warning := Warning{Code: warnMacros, Message: fmt.Sprintf("%s has macros. Quern never runs them; open the file only if you trust where it came from.", file.Path)}
		if !files.NamesDocument(file.Path) || !concerns(file.Path) || slices.Contains(r.macroChecked, file) || slices.Contains(r.warnings, warning) {
			continue
		}
		r.macroChecked = append(r.macroChecked, file)
		if content, err := r.Files.Open(ctx, file.Path); err == nil {
			if files.HasMacros(content) {
				r.warnings = append(r.warnings, warning)
			}
			_ = content.Close()
		}
	}
}
