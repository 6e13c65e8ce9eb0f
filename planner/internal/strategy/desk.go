package strategy

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"quern/fault"
	"quern/internal/domain"
	"quern/planner/internal/briefing"
	"quern/planner/internal/clip"
	"quern/planner/internal/executor"
	"quern/planner/internal/files"
	"quern/planner/internal/model"
	"quern/planner/internal/prompt"
	"quern/planner/internal/skill"
)

// desk serves what a model asks for beside its steps: tables, skills and files.
type desk struct {
	x      *executor.Executor
	brief  *briefing.Briefing
	vision bool

	introduced []string // sources that the first prompt left out, and whose definitions the model has had since
	filesRead  []string // what it was shown of files
}

// serve runs after the reply's steps, so it sees their files. An error ends the run.
func (d *desk) serve(ctx context.Context, requests model.Requests, told *feedback) error {
	room := d.brief.Prompt.FeedbackRoom() / max(len(requests.Describe)+len(requests.FileOps), 1)
	for _, request := range requests.Describe {
		text, sources := d.brief.Describe(ctx, d.x, request, room)
		told.say(text)
		for _, source := range sources {
			if !d.hasIntroduced(source) {
				told.say(d.introduce(ctx, source))
			}
		}
	}
	for _, op := range requests.FileOps {
		err := d.serveFileOp(ctx, op, room, told)
		if ctx.Err() != nil || hasClass(err, fault.Interrupted) {
			return cmp.Or(ctx.Err(), err)
		}
		if err != nil {
			told.say(fmt.Sprintf("Cannot %.20s %.200q:\n%s", op.Op, op.Path, prompt.Fence(clip.Middle(err.Error(), room))))
		}
	}
	return nil
}

func (d *desk) hasIntroduced(source *executor.Source) bool {
	return d.brief.Shows(source.Name) || slices.Contains(d.introduced, source.Name)
}

func (d *desk) introduce(ctx context.Context, source *executor.Source) string {
	d.introduced = append(d.introduced, source.Name)
	return d.brief.Introduce(ctx, d.x, source, d.brief.Prompt.FeedbackRoom()/2)
}

func (d *desk) openSkills(names []string, told *feedback) {
	for _, name := range names {
		found := skill.Find(d.x.Config().Skills, name)
		if found == nil {
			told.say(fmt.Sprintf("There is no skill %.80q.", name))
			continue
		}
		instructions, err := skill.Instructions(*found)
		if err != nil {
			told.say(fmt.Sprintf("Skill %s cannot be read.", name))
			continue
		}
		d.x.OpenSkill(name)
		told.say(fmt.Sprintf("Skill %s, read-only at %s%s:\n%s", name, skill.Dir, name, clip.Middle(instructions, d.brief.Prompt.FeedbackRoom())))
	}
}

// writeSteps makes a step of each write. So it stays within the sandbox's limits, shows in the trace, and is saved with the plan.
func writeSteps(ops []model.FileOp, told *feedback) (steps []domain.PlanStep) {
	for _, op := range ops {
		if op.Op != "write" {
			continue
		}
		name, err := cleanPath(op.Path)
		if err != nil {
			told.say(err.Error())
			continue
		}
		steps = append(steps, domain.PlanStep{
			Name: domain.Identifier("write_" + clip.Line(name, 60)), Kind: domain.KindPython,
			Purpose: "Write " + name, Code: files.WriteCode(name, op.Text),
		})
	}
	return steps
}

func cleanPath(name string) (string, error) {
	clean := path.Clean(name)
	if !fs.ValidPath(clean) || clean == "." {
		return "", fmt.Errorf("%.80q is not a path inside the working directory", name)
	}
	return clean, nil
}

func (d *desk) serveFileOp(ctx context.Context, op model.FileOp, room int, told *feedback) error {
	switch {
	case op.Op == "write": // It has run as a step.
		return nil
	case op.Op == "list":
		told.say("Files in the working directory:\n" + cmp.Or(briefing.ListFiles(ctx, d.x, room), "none"))
		return nil
	case op.Op != "read" && op.Op != "look":
		return fmt.Errorf("op %.20q is not list, read, write or look", op.Op)
	case op.Op == "read" && strings.HasPrefix(op.Path, skill.Dir):
		return d.readSkillFile(op, room, told)
	}
	name, err := cleanPath(op.Path)
	switch {
	case err != nil:
		return err
	case d.x.Private():
		return fmt.Errorf("the data is private, so the content of %s is withheld; steps can still use the file", name)
	case op.Op == "look":
		return d.look(ctx, name, max(op.Page, 1), room, told)
	}
	return d.readFile(ctx, name, op, room, told)
}

func (d *desk) readFile(ctx context.Context, name string, op model.FileOp, room int, told *feedback) error {
	store := d.x.Config().Files
	if store == nil {
		return fs.ErrNotExist
	}
	content, err := store.Open(ctx, name)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	text, err := files.ReadLines(content, op.Offset, op.Limit, room)
	if err != nil {
		return err
	}
	d.filesRead = append(d.filesRead, text)
	told.say(fmt.Sprintf("File %q:\n%s", name, prompt.Fence(text)))
	return nil
}

func (d *desk) readSkillFile(op model.FileOp, room int, told *feedback) error {
	skillName, name, _ := strings.Cut(strings.TrimPrefix(op.Path, skill.Dir), "/")
	found := skill.Find(d.x.Config().Skills, skillName)
	if found == nil || !fs.ValidPath(name) {
		return fs.ErrNotExist
	}
	content, err := found.Files.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	text, err := files.ReadLines(content, op.Offset, op.Limit, room)
	if err != nil {
		return err
	}
	told.say(fmt.Sprintf("File %q:\n%s", op.Path, text))
	return nil
}

func (d *desk) look(ctx context.Context, name string, page, room int, told *feedback) error {
	step, image, err := d.x.Look(ctx, name, page, d.vision)
	if err != nil {
		return err
	}
	told.say(fmt.Sprintf("File %q:\n%s", name, prompt.Fence(clip.Middle(step.Stdout, room))))
	if step.SandboxRestarted {
		told.say(briefing.SandboxRestarted)
	}
	if image != nil {
		told.images = append(told.images, image)
	}
	return nil
}
