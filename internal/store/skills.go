package store

import (
	"context"
	"database/sql/driver"
)

// Skill is a folder of instructions and scripts that a tenant has saved.
type Skill struct {
	Name        string     `json:"name"`
	Description string     `json:"description"`
	Files       SkillFiles `json:"files"`
}

// SkillFiles maps a path to its text.
type SkillFiles map[string]string

// Scan reads JSON.
func (f *SkillFiles) Scan(column any) error { return scanJSON(column, f) }

// Value writes JSON.
func (f SkillFiles) Value() (driver.Value, error) { return jsonText(f) }

// Skills reads all of a tenant's skills, by name.
func (s *Store) Skills(ctx context.Context, tenantID string) (skills []Skill, err error) {
	err = s.db.SelectContext(ctx, &skills, `SELECT name, description, files FROM skills WHERE tenant_id = $1 ORDER BY name`, tenantID)
	return skills, err
}

// PutSkill saves a skill. Only its owner or an admin may replace one.
func (s *Store) PutSkill(ctx context.Context, caller Caller, skill Skill) error {
	return ownerOrAdmin(change(ctx, s.db, "", `
		INSERT INTO skills AS s (tenant_id, owner, name, description, files) VALUES ($1, $2, $3, $5, $6)
		ON CONFLICT (tenant_id, name) DO UPDATE SET description = excluded.description, files = excluded.files, updated_at = now()
		WHERE s.owner = $2 OR $4`,
		caller.TenantID, caller.Owner(), skill.Name, caller.Has(Admin), skill.Description, skill.Files), named("Skill", skill.Name))
}

// DeleteSkill removes a skill, for its owner or an admin.
func (s *Store) DeleteSkill(ctx context.Context, caller Caller, name string) error {
	var exists bool
	if err := s.db.GetContext(ctx, &exists, `SELECT true FROM skills WHERE tenant_id = $1 AND name = $2`, caller.TenantID, name); err != nil {
		return orNotFound(err, named("saved skill", name))
	}
	return ownerOrAdmin(change(ctx, s.db, "", `DELETE FROM skills WHERE tenant_id = $1 AND name = $3 AND (owner = $2 OR $4)`,
		caller.TenantID, caller.Owner(), name, caller.Has(Admin)), named("Skill", name))
}
