package notebook

import (
	"regexp"
	"slices"
	"strings"

	"quern/internal/domain"
)

// The sandbox's working directory is /work, and a notebook's is a new folder. Programs also find their inputs in /inputs.
var (
	workPath  = regexp.MustCompile(`(^|[\s'"` + "`" + `=(<>])/work(/[^\s'"` + "`" + `;)]*|[\s'"` + "`" + `;)]|$)`)
	inputPath = regexp.MustCompile(`(^|[\s'"` + "`" + `=(<>])/inputs/`)
)

// withRelativePaths rewrites the paths in a step's code that hold only in the sandbox. files are those of the
// conversation. Text that merely looks like such a path, as a filter on the page "/work/jobs" does, is left alone.
func withRelativePaths(step domain.PlanStep, files []string) string {
	source := step.Code
	if step.Kind != domain.KindPython {
		source = inputPath.ReplaceAllString(source, "${1}./")
	}
	return workPath.ReplaceAllStringFunc(source, func(match string) string {
		before, after, _ := strings.Cut(match, "/work")
		start := ""
		if path, inside := strings.CutPrefix(after, "/"); inside {
			start = path[:strings.IndexAny(path+"*", "*?{$%")] // The rest is a pattern, or is computed.
		}
		if !slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(file, start) }) {
			return match
		}
		return before + "." + after
	})
}

// filePaths lists the files that were attached to a conversation or made in it.
func filePaths(runs []Run) (paths []string) {
	for _, run := range runs {
		for _, file := range run.Files {
			paths = append(paths, file.Path)
		}
		for _, step := range run.Steps {
			for _, file := range step.Files {
				paths = append(paths, file.Path)
			}
		}
	}
	return paths
}
