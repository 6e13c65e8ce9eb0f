package planner

import (
	"io"
	"io/fs"
	"slices"

	"quern/planner/internal/files"
	"quern/planner/internal/skill"
	"quern/pyexec"
)

// BuiltinSkills are the skills for xlsx, docx, pptx and pdf files.
func BuiltinSkills() []Skill { return slices.Clone(skill.Builtin()) }

// LoadSkill takes the name and description from the YAML between the two --- lines that open a folder's SKILL.md.
func LoadSkill(folder fs.FS) (Skill, error) { return skill.Load(folder) }

// SkillFromPlan turns an Outcome's Plan into the files of a new skill, by path: a script for each step, and a SKILL.md
// whose plan refers to them.
func SkillFromPlan(name, description string, plan Plan) (map[string][]byte, error) {
	return skill.FromPlan(name, description, plan)
}

// SkillOffered reports whether the model is offered a skill in a sandbox of the profile. One with programs to start, or
// with "sandbox: workspace" in its header, needs a workspace.
func SkillOffered(s Skill, profile pyexec.Profile) bool { return skill.Offered(s, profile) }

// HasMacros reports whether an office file carries macros. It unpacks nothing, so it is safe on any upload.
func HasMacros(path string, content io.Reader) bool {
	return files.NamesDocument(path) && files.HasMacros(content)
}
