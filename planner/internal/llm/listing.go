package llm

import (
	"cmp"
	"context"
	"encoding/json"

	"quern/fault"
)

// Listed is a model that a server offers.
type Listed struct {
	Name          string `json:"name"`
	ContextTokens int    `json:"context_tokens,omitempty"` // zero if the server does not say
}

// List gives the server's models in its own order, or a MODEL_ERROR that holds no secret.
func (c *Client) List(ctx context.Context) ([]Listed, error) {
	ctx, cancel := context.WithTimeout(ctx, c.options.Timeout)
	defer cancel()
	ctx, call := withCall(ctx)
	if _, err := c.api.ListModels(ctx); err != nil {
		return nil, c.explain(call.failure(err), 1)
	}
	var list struct {
		Data []struct {
			ID         string
			VLLM       int `json:"max_model_len"`
			OpenRouter int `json:"context_length"`
			Groq       int `json:"context_window"`
		}
	}
	if err := json.Unmarshal(call.body, &list); err != nil {
		return nil, fault.New(fault.ModelError, "%s did not answer with a list of models: %v", c.publicURL(), err)
	}
	models := make([]Listed, len(list.Data))
	for i, model := range list.Data {
		models[i] = Listed{Name: model.ID, ContextTokens: cmp.Or(model.VLLM, model.OpenRouter, model.Groq)}
	}
	return models, nil
}
