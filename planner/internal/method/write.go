package method

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"quern/frame"
	"quern/internal/domain"
)

// The names of the step that fetches the rows, and of the one that a method writes.
const (
	RowsStep   = "df"
	ResultStep = "computed"
)

const (
	fewestRows = 4
	enoughRows = `if len(rows) < %d:
    raise ValueError("the query must give at least %[1]d complete rows, one for each observation")
`
	splitGroups = `names, samples = zip(*((f"{group.name} {name}", values.astype(float)) for name, values in measure.groupby(group, observed=True)))
if not 2 <= len(names) <= %d:
    raise ValueError(%q)
if len(names) == len(rows):
    raise ValueError("the query must give one row for each observation, not for each group")
`
	definedFigures = `if pd.DataFrame([result] if isinstance(result, dict) else result).isna().any(axis=None):
    raise ValueError("the rows are too few, or vary too little, for this method")
`
	buildDesign = `design = pd.DataFrame({"intercept": 1.0}, index=rows.index)
for name, values in predictors.items():
    if pd.api.types.is_numeric_dtype(values):
        design[name] = values.astype(float)
    elif pd.api.types.is_datetime64_any_dtype(values):
        design[f"{name}, per day"] = (values - values.min()) / pd.Timedelta(days=1)
    else:
        base, *others = sorted(values.unique())
        if len(others) > 50:
            raise ValueError("a predictor that is text must hold few categories")
        for other in others:
            design[f"{name} {other} against {base}"] = (values == other).astype(float)
if design.shape[1] < 2 or np.linalg.matrix_rank(design) < design.shape[1]:
    raise ValueError("a predictor never varies, or only repeats another")
`
	pValue  = "{{if computed.p < 0.001}}p < 0.001{{else}}p = {{computed.p|.3f}}{{end}}"
	verdict = "{{if computed.p < 0.05}}significant{{else}}not significant{{end}} at the 5% level"
)

var (
	askedLevel   = regexp.MustCompile(`\b([5-9]\d(?:\.\d+)?) ?% (?:\w+ ){0,2}interval`)
	unfitInWords = regexp.MustCompile(`[^\pL\pN]+`)
)

// Plan applies the method to the columns of RowsStep. Its words hold for any rows.
func (m *Method) Plan(question string, columns []frame.Column, cast Cast) domain.Plan {
	level := "95"
	if match := askedLevel.FindStringSubmatch(question); match != nil {
		level = match[1]
	}
	words := []string{"<name>", m.Name, "<level>", level + "%", "<p>", pValue, "<verdict>", verdict}
	var used []string
	var roles strings.Builder
	for i, role := range m.Roles {
		var names []string
		if role.Takes == takesRest {
			names = others(columns, cast)
			fmt.Fprintf(&roles, "%s = rows[[%s]]\n%s", role.Name, quoted(names), buildDesign)
		} else {
			names = cast[i : i+1]
			fmt.Fprintf(&roles, "%s = rows[%s]\n", role.Name, quoted(names))
		}
		used, words = append(used, names...), append(words, "<"+role.Name+">", spoken(names))
	}
	code := fmt.Sprintf("level = %s / 100\nrows = %s[[%s]].dropna()\n", level, RowsStep, quoted(used)) +
		fmt.Sprintf(enoughRows, fewestRows) + roles.String() + m.splitting() + m.Code + definedFigures
	return domain.Plan{
		Steps:  []domain.PlanStep{{Name: ResultStep, Kind: domain.KindPython, Purpose: m.Name, Code: code, Inputs: []string{RowsStep}}},
		Answer: strings.NewReplacer(words...).Replace(m.Answer),
	}
}

func (m *Method) splitting() string {
	switch m.Groups {
	case "two":
		return fmt.Sprintf(splitGroups, 2, "the column of groups must hold exactly two values")
	case "several":
		return fmt.Sprintf(splitGroups, 100, "the column of groups must hold from 2 to 100 values")
	}
	return ""
}

func others(columns []frame.Column, cast Cast) (names []string) {
	for _, column := range usable(columns) {
		if !slices.Contains(cast, column.Name) {
			names = append(names, column.Name)
		}
	}
	return names
}

// quoted writes names for Python, which reads Go's escapes alike.
func quoted(names []string) string {
	literals := make([]string, len(names))
	for i, name := range names {
		literals[i] = strconv.QuoteToASCII(name)
	}
	return strings.Join(literals, ", ")
}

// spoken keeps only letters and digits, so that a column's name is never a template.
func spoken(names []string) string {
	words := make([]string, len(names))
	for i, name := range names {
		words[i] = strings.TrimSpace(unfitInWords.ReplaceAllString(name, " "))
	}
	return strings.Join(words, " and ")
}
