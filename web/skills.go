package web

import (
	"cmp"
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"testing/fstest"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/planner"
	"quern/web/internal/api"
)

var skillName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

type skillView struct {
	store.Skill
	Builtin bool `json:"builtin"`
}

func (h *handlers) skills(c *fiber.Ctx) ([]skillView, error) {
	skills, err := h.worker.Skills(c.UserContext(), callerOf(c).TenantID)
	if err != nil {
		return nil, err
	}
	views := make([]skillView, len(skills))
	for i, skill := range skills {
		_, saved := skill.Files.(fstest.MapFS)
		views[i] = skillView{Skill: store.Skill{Name: skill.Name, Description: skill.Description, Files: store.SkillFiles{}}, Builtin: !saved}
		err := fs.WalkDir(skill.Files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(skill.Files, path)
			views[i].Files[path] = string(text)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return views, nil
}

func (h *handlers) ListSkills(c *fiber.Ctx, params api.ListSkillsParams) error {
	skills, err := h.skills(c)
	if err != nil {
		return err
	}
	return replyTo(c)(store.PageOf(skills, paging(params.Cursor, params.Limit), func(skill skillView) string { return skill.Name }))
}

func (h *handlers) GetSkill(c *fiber.Ctx, name string) error {
	skills, err := h.skills(c)
	if i := slices.IndexFunc(skills, func(skill skillView) bool { return skill.Name == name }); i >= 0 {
		return c.JSON(skills[i])
	}
	return cmp.Or(err, store.Refuse(store.NotFound, "There is no skill %q.", name))
}

func (h *handlers) PutSkill(c *fiber.Ctx, name string) error {
	var body api.NewSkill
	if err := decode(c, &body); err != nil {
		return err
	}
	skill := store.Skill{Name: name, Description: body.Description, Files: valueOf(body.Files)}
	if body.Run != nil {
		run, err := h.store.Run(c.UserContext(), callerOf(c), *body.Run)
		if err := cmp.Or(err, checkWorked(run)); err != nil {
			return err
		}
		files, err := planner.SkillFromPlan(name, skill.Description, *run.Plan)
		if err != nil {
			return invalid("This run cannot become a skill: %v.", err)
		}
		skill.Files = store.SkillFiles{}
		for path, text := range files {
			skill.Files[path] = string(text)
		}
	}
	if err := checkSkill(skill); err != nil {
		return err
	}
	return replyTo(c)(skillView{Skill: skill}, h.store.PutSkill(c.UserContext(), callerOf(c), skill))
}

func checkSkill(skill store.Skill) (err error) {
	if !skillName.MatchString(skill.Name) {
		return invalid("%q cannot name a skill: use up to 64 small letters, digits, - and _.", skill.Name)
	}
	if skill.Files["SKILL.md"] == "" {
		return invalid(`Give a "run", or "files" that include a SKILL.md.`)
	}
	for path := range skill.Files {
		err = errors.Join(err, store.CheckPath(path))
	}
	return err
}

func (h *handlers) DeleteSkill(c *fiber.Ctx, name string) error {
	return noContent(c, h.store.DeleteSkill(c.UserContext(), callerOf(c), name))
}
