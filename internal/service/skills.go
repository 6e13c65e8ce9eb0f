package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"quern/internal/refusal"
	"quern/internal/runner"
	"quern/internal/store"
	"quern/planner"
	"quern/pyexec"
)

var skillName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// Skill is a folder of instructions and scripts for the model.
type Skill struct {
	store.Skill
	Builtin   bool `json:"builtin"`
	CanChange bool `json:"can_change"`
	// Offered says that the model gets it on the caller's service plan.
	Offered bool `json:"offered"`
}

func viewSkill(caller Caller, skill store.Skill, builtin bool) Versioned[Skill] {
	offered := planner.SkillOffered(runner.SavedSkill(skill), pyexec.Profile(caller.Limits.Sandbox))
	view := Skill{Skill: skill, Builtin: builtin, CanChange: mayChange(caller, skill.Owner), Offered: offered}
	return Versioned[Skill]{Value: view, Version: versionOf(skill)}
}

// builtinSkills reads the skills that ship with Quern into the form of saved ones, with no owner.
func builtinSkills() ([]store.Skill, error) {
	var skills []store.Skill
	for _, builtin := range planner.BuiltinSkills() {
		skill := store.Skill{Name: builtin.Name, Description: builtin.Description, Files: store.SkillFiles{}}
		err := fs.WalkDir(builtin.Files, ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := fs.ReadFile(builtin.Files, path)
			skill.Files[path] = string(text)
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("read skill %s: %w", builtin.Name, err)
		}
		skills = append(skills, skill)
	}
	return skills, nil
}

func findSkill(skills []store.Skill, name string) *store.Skill {
	if i := slices.IndexFunc(skills, func(skill store.Skill) bool { return skill.Name == name }); i >= 0 {
		return &skills[i]
	}
	return nil
}

// skills gives the tenant's skills and the built-in ones that none of those hides, by name.
func (s *Service) skills(ctx context.Context, caller Caller) ([]Versioned[Skill], error) {
	if err := Require(caller, Viewer); err != nil {
		return nil, err
	}
	saved, errSaved := s.store.Skills(ctx, caller.TenantID)
	builtin, errBuiltin := builtinSkills()
	var views []Versioned[Skill]
	for _, skill := range saved {
		views = append(views, viewSkill(caller, skill, false))
	}
	for _, skill := range builtin {
		if findSkill(saved, skill.Name) == nil {
			views = append(views, viewSkill(caller, skill, true))
		}
	}
	slices.SortFunc(views, func(a, b Versioned[Skill]) int { return strings.Compare(a.Value.Name, b.Value.Name) })
	return views, errors.Join(errSaved, errBuiltin)
}

// Skills lists the built-in skills and the tenant's own.
func (s *Service) Skills(ctx context.Context, caller Caller, paging Paging) (List[Skill], error) {
	skills, err := s.skills(ctx, caller)
	if err != nil {
		return List[Skill]{}, err
	}
	page, err := store.PageOf(skills, paging, func(skill Versioned[Skill]) string { return skill.Value.Name })
	return store.MapList(page, func(skill Versioned[Skill]) Skill { return skill.Value }), err
}

// Skill reads one skill.
func (s *Service) Skill(ctx context.Context, caller Caller, name string) (Versioned[Skill], error) {
	skills, err := s.skills(ctx, caller)
	i := slices.IndexFunc(skills, func(skill Versioned[Skill]) bool { return skill.Value.Name == name })
	if err != nil || i < 0 {
		return Versioned[Skill]{}, cmp.Or(err, refusal.New(refusal.NotFound, "There is no skill %q.", name))
	}
	return skills[i], nil
}

// NewSkill is a run that worked, or files of the caller's own.
type NewSkill struct {
	Description, Run string
	Files            map[string]string
}

// PutSkill saves a skill. Only its owner or an admin may replace one, and only an admin a built-in one.
func (s *Service) PutSkill(ctx context.Context, caller Caller, name string, wanted NewSkill, replacing Replacing) (Versioned[Skill], error) {
	if err := Require(caller, Analyst); err != nil {
		return Versioned[Skill]{}, err
	}
	skill, errSkill := s.makeSkill(ctx, caller, name, wanted)
	builtin, errBuiltin := builtinSkills()
	if err := cmp.Or(errSkill, errBuiltin); err != nil {
		return Versioned[Skill]{}, err
	}
	saved, err := s.store.PutSkill(ctx, caller, name, func(current *store.Skill) (store.Skill, error) {
		what, shipped := fmt.Sprintf("Skill %q", name), findSkill(builtin, name)
		if shipped != nil && !caller.Has(Admin) {
			return skill, refusal.New(refusal.Forbidden, "%s is built in, so only an admin can replace it. Choose another name.", what)
		}
		current = cmp.Or(current, shipped)
		if current == nil {
			return skill, replacing.check("", what)
		}
		return skill, cmp.Or(requireOwner(caller, current.Owner, "Skill", name), replacing.check(versionOf(current), what))
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "putSkill", target: address("skills", name)})
	}
	return viewSkill(caller, saved, false), err
}

func (s *Service) makeSkill(ctx context.Context, caller Caller, name string, wanted NewSkill) (store.Skill, error) {
	skill := store.Skill{Name: name, Description: wanted.Description, Files: wanted.Files}
	if wanted.Run == "" {
		return skill, checkSkill(skill)
	}
	run, err := s.store.Run(ctx, caller, wanted.Run)
	if err := cmp.Or(err, checkWorked(run)); err != nil {
		return skill, err
	}
	files, err := planner.SkillFromPlan(name, skill.Description, *run.Plan)
	if err != nil {
		return skill, invalid("This run cannot become a skill: %v.", err)
	}
	skill.Files = store.SkillFiles{}
	for path, text := range files {
		skill.Files[path] = string(text)
	}
	return skill, checkSkill(skill)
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

// DeleteSkill removes a saved skill, for its owner or an admin, whatever rests on it.
func (s *Service) DeleteSkill(ctx context.Context, caller Caller, name string) error {
	if err := Require(caller, Analyst); err != nil {
		return err
	}
	err := s.store.DeleteSkill(ctx, caller.TenantID, name, func(skill store.Skill) error { return requireOwner(caller, skill.Owner, "Skill", name) })
	if err == nil {
		s.audit(ctx, caller, change{action: "deleteSkill", target: address("skills", name)})
	}
	return err
}
