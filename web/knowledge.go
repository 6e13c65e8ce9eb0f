package web

import (
	"github.com/gofiber/fiber/v2"

	"quern/internal/domain"
	"quern/web/internal/api"
)

const yamlType = "application/yaml"

func (h *handlers) GetKnowledge(c *fiber.Ctx, name string, params api.GetKnowledgeParams) error {
	knowledge, err := h.service.Knowledge(c.UserContext(), callerOf(c), name)
	if err != nil || valueOf(params.Format) != api.GetKnowledgeParamsFormatYaml {
		return replyVersioned(c, knowledge, err)
	}
	text, err := knowledge.Value.YAML()
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, yamlType)
	setVersion(c, knowledge.Version)
	setAttachment(c, name+".yaml")
	return c.Send(text)
}

func (h *handlers) PutKnowledge(c *fiber.Ctx, name string, _ api.PutKnowledgeParams) (err error) {
	text, parse := jsonBody(c), domain.ParseKnowledgeJSON
	if mediaType(c) == yamlType {
		if text, err = readBody(c); err != nil {
			return err
		}
		parse = domain.ParseKnowledge
	}
	knowledge, err := parse(text)
	if err != nil {
		return invalid("The knowledge is wrong: %v", err)
	}
	saved, err := h.service.PutKnowledge(c.UserContext(), callerOf(c), name, knowledge, replacing(c))
	return replyVersioned(c, saved, err)
}

func (h *handlers) RateRun(c *fiber.Ctx, id string) error {
	var body struct{ Rating, Comment string }
	if err := decode(c, &body); err != nil {
		return err
	}
	return noContent(c, h.service.Rate(c.UserContext(), callerOf(c), id, body.Rating, body.Comment))
}

func (h *handlers) ListFeedback(c *fiber.Ctx, params api.ListFeedbackParams) error {
	return replyTo(c)(h.service.Feedback(c.UserContext(), callerOf(c), paging(params.Cursor, params.Limit)))
}

func (h *handlers) UpdateFeedback(c *fiber.Ctx, id string) error {
	var body struct{ Handled bool }
	if err := decode(c, &body); err != nil {
		return err
	}
	return noContent(c, h.service.SetFeedbackHandled(c.UserContext(), callerOf(c), id, body.Handled))
}

func (h *handlers) PromoteRun(c *fiber.Ctx, id string) error {
	var body struct{ Question string }
	if err := decode(c, &body); err != nil {
		return err
	}
	knowledge, err := h.service.Promote(c.UserContext(), callerOf(c), id, body.Question)
	return replyVersioned(c, knowledge, err)
}
