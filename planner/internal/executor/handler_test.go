package executor

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/internal/domain"
)

func TestEveryKindHasAHandler(t *testing.T) {
	for _, kind := range domain.Kinds() {
		assert.NotNil(t, handlers[kind.Name].run, kind.Name)
	}
	assert.Len(t, handlers, len(domain.Kinds()))
}
