package store

import (
	"context"
	"database/sql/driver"
	"fmt"
	"strings"

	"github.com/jmoiron/sqlx"
	"github.com/lib/pq"

	"quern/internal/refusal"
)

// ModelSettings are all that is known of a connected model but its key. A zero value means the default.
type ModelSettings struct {
	BaseURL        string  `json:"base_url"`
	Model          string  `json:"model"`
	ContextTokens  int     `json:"context_tokens,omitempty"`
	ReplyTokens    int     `json:"reply_tokens,omitempty"`
	TimeoutSeconds int     `json:"timeout_seconds,omitempty"`
	Vision         bool    `json:"vision"`
	Small          bool    `json:"small"`
	InputPrice     float64 `json:"input_price,omitempty"`
	OutputPrice    float64 `json:"output_price,omitempty"`
}

// Scan reads stored settings.
func (m *ModelSettings) Scan(column any) error { return scanJSON(column, m) }

// Value stores the settings.
func (m ModelSettings) Value() (driver.Value, error) { return jsonText(m) }

// Model is a model that the operator has connected.
type Model struct {
	Name string `json:"name"`
	ModelSettings
	HasKey bool `json:"has_key"`
	// ServicePlans are those that name it.
	ServicePlans []string `json:"plans"`
	// Revision changes at each save.
	Revision  string `json:"-"`
	sealedKey []byte
}

type modelRow struct {
	Name, Revision string
	Settings       ModelSettings
	SealedKey      []byte `db:"sealed_key"`
	Plans          pq.StringArray
}

func (r modelRow) model() Model {
	return Model{
		Name: r.Name, ModelSettings: r.Settings, HasKey: len(r.SealedKey) > 0, ServicePlans: r.Plans, Revision: r.Revision, sealedKey: r.SealedKey,
	}
}

const selectModels = `
	SELECT name, revision, settings, sealed_key, ARRAY(SELECT p.name FROM service_plans p WHERE p.limits->>'model' = m.name ORDER BY 1) AS plans
	FROM models m`

// Model reads one connected model.
func (s *Store) Model(ctx context.Context, name string) (Model, error) {
	return readModel(ctx, s.db, name)
}

func readModel(ctx context.Context, db sqlx.QueryerContext, name string) (Model, error) {
	row, err := one[modelRow](ctx, db, named("model", name), selectModels+` WHERE name = $1`, name)
	return row.model(), err
}

// Models lists the connected models by name.
func (s *Store) Models(ctx context.Context, paging Paging) (List[Model], error) {
	rows, err := list(ctx, s.db, "models", paging, func(r modelRow) string { return r.Name },
		selectModels+` WHERE $1::text IS NULL OR name > $1 ORDER BY name LIMIT $2`)
	return MapList(rows, modelRow.model), err
}

// ModelKey decrypts a model's API key, which is empty if it has none.
func (s *Store) ModelKey(model Model) (string, error) {
	if !model.HasKey {
		return "", nil
	}
	key, err := s.sealer.Open(nil, nil, model.sealedKey, modelSeal(model.Name))
	if err != nil {
		return "", refusal.New(refusal.Invalid, "The key of model %q was saved under another QUERN_SECRET_KEY. Enter it again.", model.Name)
	}
	return string(key), nil
}

// modelSeal ties a sealed key to its model.
func modelSeal(name string) []byte { return []byte("model:" + name) }

// PutModel creates or replaces a model. keyFor is given the model as it is now, or a zero one, and may refuse.
func (s *Store) PutModel(ctx context.Context, name string, settings ModelSettings, keyFor func(current Model) (string, error)) (saved Model, err error) {
	err = s.locked(ctx, "save a model", plansLock, func(tx *sqlx.Tx) error {
		current, err := readModel(ctx, tx, name)
		if err != nil && !refusal.Is(err, refusal.NotFound) {
			return err
		}
		key, err := keyFor(current)
		if err != nil {
			return err
		}
		var sealed []byte
		if key != "" {
			sealed = s.sealer.Seal(nil, nil, []byte(key), modelSeal(name))
		}
		_, err = tx.ExecContext(ctx, `
			INSERT INTO models (name, settings, sealed_key) VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET settings = excluded.settings, sealed_key = excluded.sealed_key, revision = excluded.revision`,
			name, settings, sealed)
		if err == nil {
			saved, err = readModel(ctx, tx, name)
		}
		return err
	})
	return saved, err
}

// DeleteModel removes a model that no service plan names.
func (s *Store) DeleteModel(ctx context.Context, name string) error {
	return s.locked(ctx, "delete a model", plansLock, func(tx *sqlx.Tx) error {
		model, err := readModel(ctx, tx, name)
		if err != nil {
			return err
		}
		if len(model.ServicePlans) > 0 {
			return refusal.New(refusal.Conflict, "Model %q still answers on these service plans: %s. Give them another model first.",
				name, strings.Join(model.ServicePlans, ", "))
		}
		return change(ctx, tx, named("model", name), `DELETE FROM models WHERE name = $1`, name)
	})
}

func checkModelExists(ctx context.Context, tx *sqlx.Tx, name string) error {
	if name == "" {
		return nil
	}
	_, err := readModel(ctx, tx, name)
	if refusal.Is(err, refusal.NotFound) {
		return &refusal.Error{Reason: refusal.Invalid, Field: "model", Message: fmt.Sprintf("There is no model %q. Connect it first.", name)}
	}
	return err
}
