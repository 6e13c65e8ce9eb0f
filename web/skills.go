package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/service"
	"quern/web/internal/api"
)

func (h *handlers) ListSkills(c *fiber.Ctx, params api.ListSkillsParams) error {
	return replyTo(c)(h.service.Skills(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) GetSkill(c *fiber.Ctx, name string) error {
	skill, err := h.service.Skill(c.UserContext(), callerOf(c), name)
	return replyVersioned(c, skill, err)
}

func (h *handlers) PutSkill(c *fiber.Ctx, name string, _ api.PutSkillParams) error {
	var body service.NewSkill
	if err := decode(c, &body); err != nil {
		return err
	}
	skill, err := h.service.PutSkill(c.UserContext(), callerOf(c), name, body, replacing(c))
	return replyVersioned(c, skill, err)
}

func (h *handlers) DeleteSkill(c *fiber.Ctx, name string) error {
	return noContent(c, h.service.DeleteSkill(c.UserContext(), callerOf(c), name))
}

func (h *handlers) GetSkillDependents(c *fiber.Ctx, name string) error {
	return replyTo(c)(h.service.SkillDependents(c.UserContext(), callerOf(c), name))
}
