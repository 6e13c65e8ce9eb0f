package runner

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"

	"quern/internal/domain"
	"quern/internal/store"
	"quern/planner"
)

// skills gives the built-in skills and a tenant's own, by name. One of the tenant's hides a built-in one of the same name.
func (r *Runner) skills(ctx context.Context, tenantID string) ([]domain.Skill, error) {
	saved, err := r.store.Skills(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	var skills []domain.Skill
	for _, skill := range saved {
		skills = append(skills, SavedSkill(skill))
	}
	skills = append(skills, planner.BuiltinSkills()...)
	slices.SortStableFunc(skills, func(a, b domain.Skill) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(skills, func(a, b domain.Skill) bool { return a.Name == b.Name }), nil
}

// SavedSkill is a tenant's skill as the planner takes it.
func SavedSkill(skill store.Skill) domain.Skill {
	files := fstest.MapFS{}
	for path, text := range skill.Files {
		files[path] = &fstest.MapFile{Data: []byte(text), Mode: 0o444}
	}
	return domain.Skill{Name: skill.Name, Description: skill.Description, Files: files}
}

var skillPath = regexp.MustCompile(`/skills/([a-z0-9][a-z0-9_-]*)`)

// SkillsNamedIn lists the skills whose folders a plan's code reads.
func SkillsNamedIn(plan domain.Plan) (names []string) {
	for _, step := range plan.Steps {
		if domain.KindOf(step.Kind).ReadsSource {
			continue
		}
		for _, match := range skillPath.FindAllStringSubmatch(step.Code, -1) {
			names = append(names, match[1])
		}
	}
	return names
}
