package domain

import "io/fs"

// Skill is a folder with a SKILL.md and optional scripts. It grants no rights: its scripts run as any step's code does.
type Skill struct {
	Name, Description string
	Files             fs.FS
}
