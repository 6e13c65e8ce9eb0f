package skill

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"quern/internal/domain"
	"quern/planner/internal/prompt"
)

const planIntroduction = "This plan worked. Reply with it, changing only what the question needs:\n\n"

// FromPlan turns a plan into the files of a new skill, by path. Each step's code is kept once, in a script, and the
// manual's plan refers to it as "@scripts/01_name.sql". So the manual stays right when a script is edited.
func FromPlan(name, description string, plan domain.Plan) (map[string][]byte, error) {
	h := header{Name: name, Description: strings.Join(strings.Fields(description), " ")}
	if err := h.validate(); err != nil {
		return nil, err
	}
	plan, err := domain.Normalize(plan)
	if err != nil {
		return nil, err
	}
	if len(plan.Steps) == 0 {
		return nil, errors.New("the run has no working steps to make a skill of")
	}
	front, err := yaml.Marshal(h)
	if err != nil {
		return nil, fmt.Errorf("write the skill's header: %w", err)
	}
	made := map[string][]byte{}
	var list strings.Builder
	for i, step := range plan.Steps {
		if step.Query != nil { // It stays in the manual, so that the skill follows the definitions.
			continue
		}
		script := scriptPath(i, step)
		made[script], plan.Steps[i].Code = []byte(step.Code), "@"+script
		list.WriteString("- " + Dir + name + "/" + script + "\n")
	}
	made[manualName] = fmt.Appendf(nil, "---\n%s---\n%s%s\n", front, planIntroduction, prompt.JSON(plan))
	if list.Len() > 0 {
		made[manualName] = fmt.Appendf(made[manualName], "\nEach step's code is also a file:\n%s", list.String())
	}
	return made, nil
}

func scriptPath(index int, step domain.PlanStep) string {
	return fmt.Sprintf("scripts/%02d_%s%s", index+1, step.Name, domain.KindOf(step.Kind).Extension)
}

func reference(script string) string { return `"@` + script + `"` }

var anyReference = regexp.MustCompile(`"@scripts/[^"\n]+"`)

// Instructions is a skill's manual as the model gets it: with the present code of each script that it refers to.
func Instructions(skill domain.Skill) (string, error) {
	_, body, err := readManual(skill.Files)
	if err != nil {
		return "", err
	}
	return anyReference.ReplaceAllStringFunc(withReferences(body), func(quoted string) string {
		script := strings.Trim(quoted, `"@`)
		code, err := fs.ReadFile(skill.Files, script)
		if err != nil {
			return prompt.JSON("(the script " + script + " has been removed)")
		}
		return prompt.JSON(string(code))
	}), nil
}

// withReferences mends a stored manual whose plan holds copies of the scripts that it lists.
func withReferences(body string) string {
	_, rest, _ := strings.Cut(body, planIntroduction)
	line, list, _ := strings.Cut(rest, "\n")
	var plan domain.Plan
	if anyReference.MatchString(line) || json.Unmarshal([]byte(line), &plan) != nil {
		return body
	}
	for i, step := range plan.Steps {
		if script := scriptPath(i, step); step.Query == nil && strings.Contains(list, script) {
			plan.Steps[i].Code = "@" + script
		}
	}
	return strings.Replace(body, line, prompt.JSON(plan), 1)
}
