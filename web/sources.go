package web

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/planner"
	"quern/sqlstep"
	"quern/web/internal/api"
)

type sourceView struct {
	Name        string            `json:"name"`
	Engine      string            `json:"engine"`
	URL         string            `json:"url"`
	Private     bool              `json:"private"`
	Warnings    []planner.Warning `json:"warnings"`
	Suggestions []string          `json:"suggestions"`
	CreatedAt   time.Time         `json:"created_at"`
}

func viewSource(source store.Source) sourceView {
	return sourceView{
		Name: source.Name, Engine: source.Engine, URL: source.ShownURL, Private: source.Private,
		Warnings: sourceWarnings(source.Warnings), Suggestions: orEmpty(source.Knowledge.Suggestions), CreatedAt: source.CreatedAt,
	}
}

func sourceWarnings(messages []string) []planner.Warning {
	warnings := make([]planner.Warning, len(messages))
	for i, message := range messages {
		warnings[i] = planner.Warning{Code: "SOURCE_ACCOUNT", Message: message}
	}
	return warnings
}

func (h *handlers) source(c *fiber.Ctx, name string) (store.Source, error) {
	return h.store.Source(c.UserContext(), callerOf(c).TenantID, name)
}

func (h *handlers) ListSources(c *fiber.Ctx, params api.ListSourcesParams) error {
	sources, err := h.store.Sources(c.UserContext(), callerOf(c).TenantID, paging(params.Cursor, params.Limit))
	return replyTo(c)(store.MapList(sources, viewSource), err)
}

func (h *handlers) GetSource(c *fiber.Ctx, name string) error {
	source, err := h.source(c, name)
	return replyTo(c)(viewSource(source), err)
}

func (h *handlers) CreateSource(c *fiber.Ctx) error {
	var body api.CreateSourceJSONBody
	if err := errors.Join(decode(c, &body), checkName("source", body.Name)); err != nil {
		return err
	}
	connection, err := h.worker.TryConnection(c.UserContext(), callerOf(c), body.URL)
	if err != nil {
		return err
	}
	if err := h.store.CreateSource(c.UserContext(), callerOf(c), body.Name, connection, valueOf(body.Private)); err != nil {
		return err
	}
	noteForAudit(c, body.Name+" at "+connection.ShownURL)
	return h.GetSource(c.Status(fiber.StatusCreated), body.Name)
}

func (h *handlers) TestConnection(c *fiber.Ctx) error {
	var body api.TestConnectionJSONBody
	if err := decode(c, &body); err != nil {
		return err
	}
	connection, err := h.worker.TryConnection(c.UserContext(), callerOf(c), body.URL)
	noteForAudit(c, connection.ShownURL)
	return replyTo(c)(fiber.Map{"engine": connection.Engine, "warnings": sourceWarnings(connection.Warnings)}, err)
}

func (h *handlers) UpdateSource(c *fiber.Ctx, name string) error {
	var body api.UpdateSourceJSONBody
	source, err := h.source(c, name)
	if err := errors.Join(err, decode(c, &body)); err != nil {
		return err
	}
	if body.URL != nil {
		if source.Engine == store.FilesEngine {
			return invalid("Source %q is made of uploads, and has no URL.", name)
		}
		connection, err := h.worker.TryConnection(c.UserContext(), callerOf(c), *body.URL)
		if err == nil {
			err = h.store.SetSourceConnection(c.UserContext(), source.TenantID, name, connection)
		}
		if err != nil {
			return err
		}
	}
	if body.Private != nil {
		if err := h.store.SetSourcePrivate(c.UserContext(), source.TenantID, name, *body.Private); err != nil {
			return err
		}
	}
	source, err = h.source(c, name)
	noteForAudit(c, fmt.Sprintf("at %s, private %t", source.ShownURL, source.Private))
	return replyTo(c)(viewSource(source), err)
}

func (h *handlers) DeleteSource(c *fiber.Ctx, name string) error {
	source, err := h.source(c, name)
	if err != nil {
		return err
	}
	defer h.worker.CloseSource(source.ID)
	return noContent(c, h.store.DeleteSource(c.UserContext(), source.TenantID, name))
}

func (h *handlers) GetCatalog(c *fiber.Ctx, name string) error {
	source, err := h.source(c, name)
	if err != nil {
		return err
	}
	catalog, err := h.worker.Catalog(c.UserContext(), source, callerOf(c).DatabaseRole)
	if err != nil {
		return err
	}
	tables := orEmpty(catalog.Tables)
	if !callerOf(c).Has(store.Analyst) {
		tables = withoutSamples(tables)
	}
	return c.JSON(sqlstep.Catalog{Tables: tables})
}

// withoutSamples copies a shared catalog for a viewer, who may see only the data that was saved or shared for them.
func withoutSamples(shared []sqlstep.Table) []sqlstep.Table {
	tables := slices.Clone(shared)
	for i := range tables {
		tables[i].Columns = slices.Clone(tables[i].Columns)
		for j := range tables[i].Columns {
			tables[i].Columns[j].Samples = nil
		}
	}
	return tables
}

func (h *handlers) RefreshCatalog(c *fiber.Ctx, name string) error {
	if err := h.store.RefreshSource(c.UserContext(), callerOf(c).TenantID, name); err != nil {
		return err
	}
	return h.GetCatalog(c, name)
}
