// Package skill reads skills, makes one from a plan, and says which of them a sandbox can use.
package skill

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"quern/internal/domain"
	"quern/pyexec"
)

// Dir is where the sandbox has each skill, under its name.
const Dir = "/skills/"

const manualName = "SKILL.md"

//go:embed builtin
var builtinFiles embed.FS

// Builtin gives the skills that come with Quern. The slice is shared.
var Builtin = sync.OnceValue(func() (skills []domain.Skill) {
	folders, _ := fs.Glob(builtinFiles, "builtin/*")
	for _, folder := range folders {
		files, _ := fs.Sub(builtinFiles, folder)
		skill, err := Load(files)
		if err != nil {
			panic(err)
		}
		skills = append(skills, skill)
	}
	return skills
})

type header struct {
	Name        string `yaml:"name"`
	Description string `yaml:"description"`
	Sandbox     string `yaml:"sandbox,omitempty"` // "workspace" if the instructions need that sandbox's libraries
}

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

func (h header) validate() error {
	if !validName.MatchString(h.Name) {
		return fmt.Errorf("skill name %.80q must be 1 to 64 lower-case letters, digits, hyphens or underscores", h.Name)
	}
	if strings.TrimSpace(h.Description) == "" {
		return errors.New("a skill needs a description: the model chooses skills by it")
	}
	return nil
}

// Load takes the name and description from the YAML between the two --- lines that open a folder's SKILL.md.
func Load(folder fs.FS) (domain.Skill, error) {
	front, _, err := readManual(folder)
	if err != nil {
		return domain.Skill{}, fmt.Errorf("a skill needs a %s: %w", manualName, err)
	}
	var h header
	if yaml.Unmarshal([]byte(front), &h) != nil {
		return domain.Skill{}, fmt.Errorf("the header of %s cannot be read: it must be YAML with a name and a description, each as text", manualName)
	}
	if err := h.validate(); err != nil {
		return domain.Skill{}, err
	}
	return domain.Skill{Name: h.Name, Description: h.Description, Files: folder}, nil
}

func readManual(folder fs.FS) (front, body string, err error) {
	content, err := fs.ReadFile(folder, manualName)
	manual := strings.ReplaceAll(strings.TrimPrefix(string(content), "\uFEFF"), "\r\n", "\n")
	if rest, opens := strings.CutPrefix(manual, "---\n"); opens {
		if front, body, closes := strings.Cut(rest, "\n---\n"); closes {
			return front, strings.TrimSpace(body), err
		}
	}
	return "", manual, err
}

// Usable are the skills that a sandbox of the profile can use. Of two with one name the later wins, so a tenant can
// replace a built-in one.
func Usable(skills []domain.Skill, profile pyexec.Profile) (usable []domain.Skill) {
	for i, skill := range skills {
		if Find(skills[i+1:], skill.Name) == nil && Offered(skill, profile) {
			usable = append(usable, skill)
		}
	}
	return usable
}

// Find returns nil for an unknown name.
func Find(skills []domain.Skill, name string) *domain.Skill {
	if i := slices.IndexFunc(skills, func(skill domain.Skill) bool { return skill.Name == name }); i >= 0 {
		return &skills[i]
	}
	return nil
}

var programExtensions = []string{".py", ".sh", ".bash", ".js", ".cjs", ".mjs"}

// Offered reports whether a sandbox of the profile can use the skill. Only a workspace starts programs, so elsewhere a
// skill may have no scripts, other than SQL and Python that its instructions give as a plan's steps.
func Offered(skill domain.Skill, profile pyexec.Profile) bool {
	if profile == pyexec.Workspace {
		return true
	}
	front, body, err := readManual(skill.Files)
	var h header
	_ = yaml.Unmarshal([]byte(front), &h) // A stored skill need not have a header.
	if err != nil || h.Sandbox == string(pyexec.Workspace) {
		return false
	}
	body = withReferences(body)
	hasProgram := false
	err = fs.WalkDir(skill.Files, ".", func(name string, _ fs.DirEntry, err error) error {
		isStep := path.Ext(name) == ".py" && strings.Contains(body, reference(name))
		hasProgram = hasProgram || !isStep && slices.Contains(programExtensions, path.Ext(name))
		return err
	})
	return err == nil && !hasProgram
}
