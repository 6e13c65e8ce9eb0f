package pyexec

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEveryListedLibraryLoads(t *testing.T) {
	limits := Limits{Timeout: 2 * time.Minute}
	newAnalyst(t, analysis(t), nil).succeeds(Step{Code: "import " + strings.Join(Analysis.Libraries().Python, ", ")})

	a, listed := newAnalyst(t, workspace(t), nil), Workspace.Libraries()
	a.succeeds(Step{Code: "import " + strings.Join(listed.Python, ", "), Limits: limits})
	a.succeeds(Step{Kind: "javascript", Code: "'" + strings.Join(listed.Node, " ") + "'.split(' ').forEach(name => require(name))", Limits: limits})
	a.succeeds(Step{Kind: "shell", Code: "hash " + strings.Join(listed.Programs, " ")})
}

func TestAWorkspaceFitsModelsWithScikitLearn(t *testing.T) {
	outcome := newAnalyst(t, workspace(t), nil).succeeds(Step{Limits: Limits{Timeout: 2 * time.Minute}, Code: `
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
x = [[0], [1], [10], [11]]
forest = RandomForestClassifier(20, random_state=0, n_jobs=-1).fit(x, list('aabb'))
{'centres': sorted(KMeans(2, random_state=0).fit(x).cluster_centers_[:, 0]), 'class': forest.predict([[12]])[0]}`})
	assert.Equal(t, `[[[0.5,10.5],"b"]]`, rowsOf(t, outcome.Table))
}
