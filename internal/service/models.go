package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"quern/fault"
	"quern/internal/refusal"
	"quern/internal/runtimes"
	"quern/internal/store"
	"quern/planner"
)

const (
	modelTestTime = 3 * time.Minute
	modelListTime = 20 * time.Second
)

// ModelChange is a model as the operator gives it.
type ModelChange struct {
	store.ModelSettings
	// APIKey, if nil, is the key that is stored.
	APIKey *string `json:"api_key"`
}

// ModelDraft is a model that need not be saved. If Name is that of a saved one, its key can be used.
type ModelDraft struct {
	Name string `json:"name"`
	ModelChange
}

// Models lists the connected models by name.
func (s *Service) Models(ctx context.Context, caller Caller, paging Paging) (List[Model], error) {
	if err := Require(caller, Operator); err != nil {
		return List[Model]{}, err
	}
	return s.store.Models(ctx, paging)
}

// Model reads one connected model.
func (s *Service) Model(ctx context.Context, caller Caller, name string) (Versioned[Model], error) {
	if err := Require(caller, Operator); err != nil {
		return Versioned[Model]{}, err
	}
	model, err := s.store.Model(ctx, name)
	return Versioned[Model]{Value: model, Version: model.Revision}, err
}

// DefaultModel reports on this replica's model for service plans that name none.
func (s *Service) DefaultModel(_ context.Context, caller Caller) (runtimes.Availability, error) {
	if err := Require(caller, Operator); err != nil {
		return runtimes.Availability{}, err
	}
	return s.runtimes.ModelAvailability(""), nil
}

// PutModel connects or changes a model, without calling it. It applies to the next run on every replica.
func (s *Service) PutModel(ctx context.Context, caller Caller, name string, given ModelChange, replacing Replacing) (Versioned[Model], error) {
	if err := cmp.Or(Require(caller, Operator), checkName("model", name), given.checkWhole()); err != nil {
		return Versioned[Model]{}, err
	}
	saved, err := s.store.PutModel(ctx, name, given.ModelSettings, func(current Model) (string, error) {
		if err := replacing.check(current.Revision, fmt.Sprintf("Model %q", name)); err != nil {
			return "", err
		}
		return s.keyFor(given, current)
	})
	if err != nil {
		return Versioned[Model]{}, err
	}
	settings, _ := json.Marshal(saved.ModelSettings) // It has just been stored as JSON.
	s.audit(ctx, caller, change{action: "putModel", target: address("admin", "models", name), detail: string(settings)})
	return Versioned[Model]{Value: saved, Version: saved.Revision}, nil
}

// DeleteModel removes a model that no service plan names.
func (s *Service) DeleteModel(ctx context.Context, caller Caller, name string) error {
	if err := Require(caller, Operator); err != nil {
		return err
	}
	if err := s.store.DeleteModel(ctx, name); err != nil {
		return err
	}
	s.audit(ctx, caller, change{action: "deleteModel", target: address("admin", "models", name)})
	return nil
}

// TestModel sends a draft the request of a real question, which holds no tenant's data.
func (s *Service) TestModel(ctx context.Context, caller Caller, draft ModelDraft) (planner.Turn, error) {
	if err := cmp.Or(Require(caller, Operator), draft.checkWhole()); err != nil {
		return planner.Turn{}, err
	}
	s.audit(ctx, caller, change{action: "testModel", target: address("admin", "model-tests"), detail: draft.BaseURL})
	return tryModel(ctx, func(ctx context.Context) (*planner.Model, error) { return s.openDraft(ctx, draft) })
}

// TestDefaultModel is TestModel for this replica's default model.
func (s *Service) TestDefaultModel(ctx context.Context, caller Caller) (planner.Turn, error) {
	if err := Require(caller, Operator); err != nil {
		return planner.Turn{}, err
	}
	if state := s.runtimes.ModelAvailability(""); !state.Available {
		return planner.Turn{}, invalid("%s", state.Reason)
	}
	s.audit(ctx, caller, change{action: "testDefaultModel", target: address("admin", "default-model", "tests")})
	return tryModel(ctx, s.runtimes.DefaultModel)
}

func tryModel(ctx context.Context, open func(context.Context) (*planner.Model, error)) (planner.Turn, error) {
	ctx, cancel := context.WithTimeout(ctx, modelTestTime)
	defer cancel()
	model, err := open(ctx)
	if err != nil {
		return planner.Turn{}, err
	}
	turn, err := model.Try(ctx)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return turn, invalid("The model gave no reply in the %.0f minutes that a test may take.", modelTestTime.Minutes())
	}
	return turn, modelRefusal(err)
}

// ListServerModels asks a draft's server which models it offers, and gives them by name.
func (s *Service) ListServerModels(ctx context.Context, caller Caller, draft ModelDraft) (List[planner.ListedModel], error) {
	var listed List[planner.ListedModel]
	if err := cmp.Or(Require(caller, Operator), draft.checkServer()); err != nil {
		return listed, err
	}
	draft.TimeoutSeconds = int(modelListTime.Seconds())
	model, err := s.openDraft(ctx, draft)
	if err != nil {
		return listed, err
	}
	s.audit(ctx, caller, change{action: "listServerModels", target: address("admin", "model-lists"), detail: draft.BaseURL})
	listed.Items, err = model.List(ctx)
	slices.SortFunc(listed.Items, func(a, b planner.ListedModel) int { return strings.Compare(a.Name, b.Name) })
	return listed, modelRefusal(err)
}

func modelRefusal(err error) error {
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		return invalid("That did not work: %s", failure.Message)
	}
	return err
}

func (s *Service) openDraft(ctx context.Context, draft ModelDraft) (*planner.Model, error) {
	current, err := s.store.Model(ctx, draft.Name)
	if err != nil && !refusal.Is(err, refusal.NotFound) {
		return nil, err
	}
	key, err := s.keyFor(draft.ModelChange, current)
	if err != nil {
		return nil, err
	}
	return planner.NewModel(runtimes.ModelOptions(cmp.Or(draft.Name, draft.Model, "draft"), draft.ModelSettings, key)), nil
}

// keyFor never sends a stored key to another server, which would be a way to read it.
func (s *Service) keyFor(given ModelChange, current Model) (string, error) {
	switch {
	case given.APIKey != nil:
		return strings.TrimSpace(*given.APIKey), nil
	case current.HasKey && serverOf(given.BaseURL) != serverOf(current.BaseURL):
		return "", invalid("The stored key is for %s. Enter the key for the new server, or remove the key.", serverOf(current.BaseURL))
	}
	return s.store.ModelKey(current)
}

func serverOf(baseURL string) string {
	parsed, err := url.Parse(baseURL)
	if err != nil {
		return ""
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host)
}

func (m ModelChange) checkWhole() error {
	switch {
	case strings.TrimSpace(m.Model) == "" || strings.ContainsFunc(m.Model, unicode.IsControl):
		return invalid("Give the model's name at its server (model), on one line.")
	case m.ContextTokens > 0 && m.ReplyTokens > m.ContextTokens/2:
		return invalid("The reply cap (reply_tokens) can be at most half the context, which is %d tokens.", m.ContextTokens/2)
	}
	return m.checkServer()
}

// checkServer keeps secrets out of the address, which is shown and logged. Its errors quote neither that nor the key.
func (m ModelChange) checkServer() error {
	parsed, err := url.Parse(m.BaseURL)
	if err != nil || parsed.Hostname() == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return invalid("The address (base_url) must be a URL such as http://127.0.0.1:11434/v1.")
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	query.Del("api-version")
	switch {
	case err != nil || parsed.User != nil || len(query) > 0 || parsed.Fragment != "":
		return invalid("The address (base_url) is not kept secret, so it can hold no password, and no parameter but api-version. Give the key apart.")
	case m.APIKey != nil && strings.ContainsFunc(strings.TrimSpace(*m.APIKey), func(r rune) bool { return r <= ' ' || r > '~' }):
		return invalid("The key (api_key) holds a space or a character that no key has. Copy it again.")
	}
	return nil
}
