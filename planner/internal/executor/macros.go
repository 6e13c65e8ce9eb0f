package executor

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"quern/internal/domain"
	"quern/planner/internal/files"
)

type macroChecks struct {
	checked []domain.File // each version is read once
	found   []string      // paths
}

// FileWarnings name each file with macros that was attached, written or named in code.
func (x *Executor) FileWarnings() (warnings []domain.Warning) {
	for _, name := range x.ledger.macros.found {
		warnings = append(warnings, domain.Warning{Code: "FILE_HAS_MACROS",
			Message: fmt.Sprintf("%s has macros. Quern never runs them; open the file only if you trust where it came from.", name)})
	}
	return warnings
}

// checkMacrosOf checks the files that a step wrote, and those that its code names.
func (x *Executor) checkMacrosOf(ctx context.Context, step *domain.Step) {
	var wrote []string
	for _, file := range step.Files {
		wrote = append(wrote, file.Path)
	}
	if files.NamesDocument(step.Code) || slices.ContainsFunc(wrote, files.NamesDocument) {
		x.checkMacros(ctx, func(name string) bool {
			return slices.Contains(wrote, name) || strings.Contains(step.Code, path.Base(name))
		})
	}
}

// checkMacros passes over a file that cannot be read, as no step could open it either.
func (x *Executor) checkMacros(ctx context.Context, concerns func(path string) bool) {
	if x.config.Files == nil {
		return
	}
	macros := &x.ledger.macros
	all, _ := x.config.Files.List(ctx)
	for _, file := range all {
		isKnown := slices.Contains(macros.checked, file) || slices.Contains(macros.found, file.Path)
		if isKnown || !files.NamesDocument(file.Path) || !concerns(file.Path) {
			continue
		}
		macros.checked = append(macros.checked, file)
		content, err := x.config.Files.Open(ctx, file.Path)
		if err != nil {
			continue
		}
		if files.HasMacros(content) {
			macros.found = append(macros.found, file.Path)
		}
		_ = content.Close()
	}
}
