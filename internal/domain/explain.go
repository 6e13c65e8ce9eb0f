package domain

import "strings"

// explainedFormat is the format of a column of an explain step's tables, given that of its metric.
func explainedFormat(metric, column string) string {
	switch column {
	case "before", "after", "amount", "rest_before", "rest_after", "before_so_far":
		return metric
	case "effect", "change", "mix", "rate":
		if strings.IndexAny(metric, "$,.") == 0 { // The sign's place is then the first, and free.
			return "+" + metric
		}
		return metric
	case "growth", "usual_low", "usual_high":
		return "+,.1%"
	case "share", "unfinished_share":
		return ".0%"
	}
	return ""
}
