package worker

import (
	"context"
	"slices"
	"strings"
	"testing/fstest"

	"quern/planner"
)

// Skills gives the built-in skills and a tenant's own, by name. One of the tenant's hides a built-in one of the same name.
func (w *Worker) Skills(ctx context.Context, tenantID string) ([]planner.Skill, error) {
	saved, err := w.store.Skills(ctx, tenantID)
	if err != nil {
		return nil, err
	}
	var skills []planner.Skill
	for _, skill := range saved {
		files := fstest.MapFS{}
		for path, text := range skill.Files {
			files[path] = &fstest.MapFile{Data: []byte(text), Mode: 0o444}
		}
		skills = append(skills, planner.Skill{Name: skill.Name, Description: skill.Description, Files: files})
	}
	skills = append(skills, planner.BuiltinSkills()...)
	slices.SortStableFunc(skills, func(a, b planner.Skill) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(skills, func(a, b planner.Skill) bool { return a.Name == b.Name }), nil
}
