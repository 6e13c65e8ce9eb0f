package planner

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"quern/internal/domain"
	"quern/planner/internal/clip"
	"quern/planner/internal/files"
	"quern/planner/internal/prompt"
	"quern/pyexec"
)

const (
	skillsDir   = "/skills/"
	skillManual = "SKILL.md"
)

//go:embed skills
var builtinFiles embed.FS

var builtinSkills = sync.OnceValue(func() (skills []Skill) {
	folders, _ := fs.Glob(builtinFiles, "skills/*")
	for _, folder := range folders {
		files, _ := fs.Sub(builtinFiles, folder)
		skill, err := LoadSkill(files)
		if err != nil {
			panic(err)
		}
		skills = append(skills, skill)
	}
	return skills
})

// BuiltinSkills are the skills for xlsx, docx, pptx and pdf files.
func BuiltinSkills() []Skill { return slices.Clone(builtinSkills()) }

type skillHeader struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
}

var skillName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

func (h skillHeader) validate() error {
	if !skillName.MatchString(h.Name) {
		return fmt.Errorf("skill name %.80q must be 1 to 64 lower-case letters, digits, hyphens or underscores", h.Name)
	}
	if strings.TrimSpace(h.Description) == "" {
		return errors.New("a skill needs a description: the model chooses skills by it")
	}
	return nil
}

// LoadSkill takes the name and description from the YAML between the two --- lines that open a folder's SKILL.md.
func LoadSkill(folder fs.FS) (Skill, error) {
	manual, err := fs.ReadFile(folder, skillManual)
	if err != nil {
		return Skill{}, fmt.Errorf("a skill needs a %s: %w", skillManual, err)
	}
	var header skillHeader
	front, _ := splitManual(string(manual))
	if err := yaml.Unmarshal([]byte(front), &header); err != nil {
		return Skill{}, fmt.Errorf("the header of %s cannot be read: %w", skillManual, err)
	}
	if err := header.validate(); err != nil {
		return Skill{}, err
	}
	return Skill{Name: header.Name, Description: header.Description, Files: folder}, nil
}

func splitManual(manual string) (header, body string) {
	manual = strings.ReplaceAll(strings.TrimPrefix(manual, "\uFEFF"), "\r\n", "\n")
	if rest, ok := strings.CutPrefix(manual, "---\n"); ok {
		if header, body, ok = strings.Cut(rest, "\n---\n"); ok {
			return header, strings.TrimSpace(body)
		}
	}
	return "", manual
}

var scriptExtensions = map[string]string{KindSQL: ".sql", KindPython: ".py", KindShell: ".sh", KindJavaScript: ".js"}

// SkillFromPlan turns an Outcome's Plan into the files of a new skill, by path: a SKILL.md and a script for each step.
func SkillFromPlan(name, description string, plan Plan) (map[string][]byte, error) {
	header := skillHeader{Name: name, Description: strings.Join(strings.Fields(description), " ")}
	if err := header.validate(); err != nil {
		return nil, err
	}
	plan, err := domain.Normalize(plan)
	if err != nil {
		return nil, err
	}
	if len(plan.Steps) == 0 {
		return nil, errors.New("the run has no working steps to make a skill of")
	}
	front, err := yaml.Marshal(header)
	if err != nil {
		return nil, err
	}
	made := map[string][]byte{}
	manual := fmt.Appendf(nil, "---\n%s---\nThis plan worked. Reply with it, changing only what the question needs:\n\n%s\n\nEach step's code is also a file:\n", front, prompt.JSON(plan))
	for i, step := range plan.Steps {
		script := fmt.Sprintf("scripts/%02d_%s%s", i+1, step.Name, scriptExtensions[step.Kind])
		made[script] = []byte(step.Code)
		manual = fmt.Appendf(manual, "- %s%s/%s\n", skillsDir, name, script)
	}
	made[skillManual] = manual
	return made, nil
}

// skill returns nil for an unknown name. Of two with one name the later wins, so a tenant can replace a built-in one.
func (r *run) skill(name string) *Skill {
	for i, skill := range slices.Backward(r.Skills) {
		if skill.Name == name && r.Profile == pyexec.Workspace {
			return &r.Skills[i]
		}
	}
	return nil
}

func (r *run) skillList() string {
	var lines []string
	for i, skill := range r.Skills {
		if r.skill(skill.Name) == &r.Skills[i] {
			lines = append(lines, "- "+skill.Name+": "+clip.Line(skill.Description, 300))
		}
	}
	return clip.Lines(lines, r.Model.contextChars/12)
}

// mounts are the skills that the model opened, and those whose path the code names, as a saved plan's code does.
func (b *branch) mounts(code string) map[string]fs.FS {
	var mounts map[string]fs.FS
	for _, skill := range b.Skills {
		if b.Profile == pyexec.Workspace && (slices.Contains(b.skills, skill.Name) || strings.Contains(code, skillsDir+skill.Name)) {
			if mounts == nil {
				mounts = map[string]fs.FS{}
			}
			mounts[skill.Name] = skill.Files
		}
	}
	return mounts
}

func (d *dialogue) openSkills(names []string, f *feedback) {
	for _, name := range names {
		skill := d.skill(name)
		if skill == nil {
			f.say(fmt.Sprintf("There is no skill %.80q.", name))
			continue
		}
		manual, err := fs.ReadFile(skill.Files, skillManual)
		if err != nil {
			f.say(fmt.Sprintf("Skill %s cannot be read.", name))
			continue
		}
		d.skills = append(d.skills, name)
		_, body := splitManual(string(manual))
		f.say(fmt.Sprintf("Skill %s, read-only at %s%s:\n%s", name, skillsDir, name, clip.Middle(body, d.brief.FeedbackRoom())))
	}
}

func (d *dialogue) readSkillFile(op fileOp, room int, f *feedback) error {
	name, path, _ := strings.Cut(strings.TrimPrefix(op.Path, skillsDir), "/")
	skill := d.skill(name)
	if skill == nil || !fs.ValidPath(path) {
		return fs.ErrNotExist
	}
	content, err := skill.Files.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }()
	text, err := files.ReadLines(content, op.Offset, op.Limit, room)
	if err == nil {
		f.say(fmt.Sprintf("File %q:\n%s", op.Path, text))
	}
	return err
}
