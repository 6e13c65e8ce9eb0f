package store

import (
	"context"
	"database/sql/driver"

	"github.com/jmoiron/sqlx"
)

// Skill is a folder of instructions and scripts that a tenant has saved.
type Skill struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Files       SkillFiles `json:"files"`
	Owner       string     `json:"-"`
}

// SkillFiles maps a path to its text.
type SkillFiles map[string]string

// Scan reads JSON.
func (f *SkillFiles) Scan(column any) error { return scanJSON(column, f) }

// Value writes JSON.
func (f SkillFiles) Value() (driver.Value, error) { return jsonText(f) }

const selectSkill = `SELECT name, description, files, owner FROM skills WHERE tenant_id = $1 `

// Skills reads all of a tenant's skills, by name.
func (s *Store) Skills(ctx context.Context, tenantID string) ([]Skill, error) {
	return all[Skill](ctx, s.db, "skills", selectSkill+`ORDER BY name`, tenantID)
}

// PutSkill saves what define makes of the skill of that name, which is nil if there is none. Nothing changes it in between.
func (s *Store) PutSkill(ctx context.Context, caller Caller, name string, define func(current *Skill) (Skill, error)) (Skill, error) {
	var saved Skill
	err := s.onSkill(ctx, caller.TenantID, name, func(tx *sqlx.Tx, current *Skill) error {
		skill, err := define(current)
		if err != nil {
			return err
		}
		saved, err = one[Skill](ctx, tx, named("skill", name), `
			INSERT INTO skills (tenant_id, owner, name, description, files) VALUES ($1, $2, $3, $4, $5)
			ON CONFLICT (tenant_id, name) DO UPDATE SET description = excluded.description, files = excluded.files, updated_at = now()
			RETURNING name, description, files, owner`, caller.TenantID, caller.Owner(), name, skill.Description, skill.Files)
		return err
	})
	return saved, err
}

// DeleteSkill removes a skill, if check accepts it.
func (s *Store) DeleteSkill(ctx context.Context, tenantID, name string, check func(Skill) error) error {
	return s.onSkill(ctx, tenantID, name, func(tx *sqlx.Tx, current *Skill) error {
		if current == nil {
			return notFound(named("saved skill", name))
		}
		if err := check(*current); err != nil {
			return err
		}
		_, err := tx.ExecContext(ctx, `DELETE FROM skills WHERE tenant_id = $1 AND name = $2`, tenantID, name)
		return err
	})
}

func (s *Store) onSkill(ctx context.Context, tenantID, name string, work func(*sqlx.Tx, *Skill) error) error {
	return s.locked(ctx, "change a skill", "skill "+tenantID+" "+name, func(tx *sqlx.Tx) error {
		current, err := optional[Skill](ctx, tx, "a skill", selectSkill+`AND name = $2`, tenantID, storable(name))
		if err != nil {
			return err
		}
		return work(tx, current)
	})
}
