package planner_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func rowsOf(columns string) string {
	return fenced("SELECT " + columns + ` FROM (VALUES (1, 2, 'a', false), (2, 1, 'a', false), (3, 4, 'a', false), (4, 3, 'a', true),
		(5, 7, 'b', true), (6, 8, 'b', true), (7, 5, 'b', false), (8, 10, 'b', true), (NULL, NULL, 'b', NULL)) t(x, y, team, won)`)
}

// The figures follow from the textbook formulas: Sxx = 42, Syy = 68 and Sxy = 46; the teams' y have means 2.5 and 7.5 and
// variances 5/3 and 13/3; and they won 1 and 3 of 4.
func TestSmallModelFetchesRowsForAReadyMethod(t *testing.T) {
	c := small(newChat(t))
	for _, test := range []struct{ question, columns, want string }{
		{"Are x and y correlated?", "x, y, x AS order_id", "Pearson's correlation between x and y is 0.861 (95% interval 0.397 to 0.974, n = 8"},
		{"Spearman's correlation?", "x, y", "between x and y is 0.881 "},
		{"Regress y on the day", "y, DATE '2024-01-01' + x AS day", "R² = 0.741), the slope for day, per day is 1.095 "},
		{"The odds ratio of winning?", "won, team", "the odds ratio for team b against a is 9 "},
		{"Run a t-test", "team, y", "2.5 for team a, and 7.5 for team b. The difference is significant at the 5% level (Welch's t-test, two-sided: t = -4.082"},
		{"Run an ANOVA", "y, team", "a statistic of 16.67 (p = 0.006, n = 8 in 2 groups)"},
		{"Mann-Whitney?", "y, team", "a statistic of 0 (p = 0.029"},
		{"Kruskal-Wallis?", "y, team", "a statistic of 5.33 "},
		{"Kolmogorov-Smirnov?", "y, team", "a statistic of 1 "},
		{"Chi-squared?", "team, won", "a statistic of 2 (df = 1, p = 0.157, n = 8). Their association is not significant"},
		{"Is x skewed?", `x AS "{{x}} ""é"""`, "The skewness of x é is 0.000, and its excess kurtosis -1.200"},
		{"A 90% interval for winning?", "won", "is 0.5 (90% Wilson interval 0.2486 to 0.7514, n = 8)"},
		{"A confidence interval for x?", "x", "is 4.5 (95% t interval 2.45 to 6.55, n = 8)"},
	} {
		c.History = nil
		out := c.ask(test.question, rowsOf(test.columns))
		if assert.Nil(t, out.Error, test.question) {
			assert.Contains(t, out.Answer, test.want)
			assert.Len(t, out.Turns, 1, test.question)
			assert.Empty(t, warnings(out), test.question)
			c.answers(out.Answer, c.run(*out.Plan))
		}
	}
}

func TestSmallModelNamesTheColumnsOfAMethod(t *testing.T) {
	c := small(newChat(t))
	out := c.ask("How does y follow x? Fit a straight line", rowsOf("x, y"), `{"outcome": "y"}`)
	assert.Contains(t, out.Answer, "regression of y on x (n = 8, R² = 0.741), the slope for x is 1.095")

	for _, question := range []string{
		"Regress net costs on net price", "What is the slope of net cost against net price?",
		"In a regression, what is the effect of price on cost, at any price?",
	} {
		c.History = nil
		out = c.ask(question, rowsOf("x AS net_price, y AS net_cost"))
		assert.Contains(t, out.Answer, "regression of net cost on net price", question)
		assert.Len(t, out.Turns, 1, question)
	}

	out = c.ask("Run a t-test", fenced("SELECT avg(total), customer_id FROM orders GROUP BY 2"), rowsOf("y"), rowsOf("y, x::text"), rowsOf("y, team"))
	require.Nil(t, out.Error)
	assert.Contains(t, c.prompt(1), "the query must give single rows")
	assert.Contains(t, c.prompt(2), "the query must select the measured number")
	assert.Contains(t, c.prompt(3), "the column of groups must hold exactly two values.")
}

func TestReadyMethodTakesOnlyWholeObservations(t *testing.T) {
	c := small(newChat(t))
	followedBy := func(columns, clause string) string {
		return strings.Replace(rowsOf(columns), "team, won)", "team, won) "+clause, 1)
	}
	const anova, right = "Run an ANOVA of sales", "a statistic of 16.67 (p = 0.006, n = 8 in 2 groups)"
	for _, test := range []struct {
		replies []any
		told    string
	}{
		{[]any{followedBy("team, y, count(*) AS n", "GROUP BY 1, 2"), `{"measure": "y", "group": "team"}`}, "must select only the measured number"},
		{[]any{followedBy("team, y", "GROUP BY 1, 2")}, "must give single rows"},
		{[]any{followedBy("team, sum(y)", "GROUP BY 1")}, "must give single rows"},
		{[]any{rowsOf("DISTINCT team, y")}, "must give single rows"},
		{[]any{followedBy("team, y", "LIMIT 6;")}, "with no LIMIT"},
		{[]any{followedBy("x::text, sum(y)", "GROUP BY 1")}, "not for each group"},
		{[]any{rowsOf("team, 1 AS y")}, "vary too little"},
	} {
		c.History = nil
		out := c.ask(anova, append(test.replies, rowsOf("y, team"))...)
		assert.Contains(t, c.prompt(len(test.replies)), test.told)
		assert.Contains(t, out.Answer, right, test.told)
	}
	for question, reply := range map[string]string{
		"Is the sum of y per x correlated with x?":       followedBy("x, sum(y) AS y", "GROUP BY 1"),
		"Are x and y correlated in the first 8 of them?": followedBy("x, y", "ORDER BY x LIMIT 8"),
		"Are x and y correlated?":                        rowsOf("DISTINCT x AS id, x, y"),
	} {
		c.History = nil
		assert.Contains(t, c.ask(question, reply).Answer, " is 0.861 ", question)
	}
}

func TestSmallModelWritesPythonForOtherMethods(t *testing.T) {
	c := small(newChat(t))
	out := c.answers("It is -4.", c.ask("A paired t-test?", rowsOf("x, y"), "```python\nd = df.x - df.y\n```", "```python\nresult = {'gap': d.sum()}\n```"))
	assert.Contains(t, c.prompt(1), "x (integer), y (integer)")
	c.answers(out.Answer, c.run(*out.Plan))

	c.Sandbox = nil
	c.answers("It is 1.", c.ask("Are they correlated?", fenced("SELECT corr(id, total) FROM orders")))
	assert.NotContains(t, c.prompt(0), "Python")
}
