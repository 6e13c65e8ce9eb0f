package values

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIDsLeaveRoomForNames(t *testing.T) {
	var x index
	ids := make([]string, 200_000)
	for i := range ids {
		ids[i] = fmt.Sprintf("%064x", i)
	}
	x.add(columnName{"t", "id"}, ids)
	x.add(columnName{"t", "name"}, []string{"Quillfeather", "İstanbul"})
	assert.Less(t, len(x.entries), len(ids))
	assert.ElementsMatch(t, []Match{{"t", "name", "Quillfeather"}, {"t", "name", "İstanbul"}}, x.match("quilfeather, istanbul"))
}

func TestEveryValueThatTheQuestionSpellsOutIsMatched(t *testing.T) {
	var x index
	x.add(columnName{"t", "country"}, []string{"Germany", "France", "Spain", "Italy", "Poland", "Sweden", "Norway", "Chile"})
	assert.Len(t, x.match("compare Germany, France, Spain, Italy, Poland and Sweden"), 6)
}
