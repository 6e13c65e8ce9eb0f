package web

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
	"quern/planner"
	"quern/web/internal/api"
)

const yamlType = "application/yaml"

func (h *handlers) GetKnowledge(c *fiber.Ctx, name string, params api.GetKnowledgeParams) error {
	source, err := h.source(c, name)
	knowledge := planner.Knowledge(source.Knowledge)
	if err != nil || valueOf(params.Format) != api.GetKnowledgeParamsFormatYaml {
		return replyTo(c)(knowledge, err)
	}
	text, err := knowledge.YAML()
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, yamlType)
	setAttachment(c, name+".yaml")
	return c.Send(text)
}

func (h *handlers) PutKnowledge(c *fiber.Ctx, name string) error {
	knowledge, err := readKnowledge(c)
	if err != nil {
		return err
	}
	return h.editKnowledge(c, name, func(stored *planner.Knowledge) { *stored = knowledge })
}

func readKnowledge(c *fiber.Ctx) (knowledge planner.Knowledge, err error) {
	if mediaType(c) == yamlType {
		var text []byte
		if text, err = readBody(c); err != nil {
			return knowledge, err
		}
		knowledge, err = planner.ParseKnowledge(text)
	} else if err = decode(c, &knowledge); err != nil {
		return knowledge, err
	}
	if err := cmp.Or(err, knowledge.Validate()); err != nil {
		return knowledge, invalid("The knowledge is wrong: %v", err)
	}
	return knowledge, nil
}

func (h *handlers) editKnowledge(c *fiber.Ctx, source string, edit func(*planner.Knowledge)) error {
	if err := h.store.EditKnowledge(c.UserContext(), callerOf(c).TenantID, source, edit); err != nil {
		return err
	}
	return h.GetKnowledge(c, source, api.GetKnowledgeParams{})
}

func (h *handlers) RateRun(c *fiber.Ctx, id string) error {
	var body api.Rating
	if err := decode(c, &body); err != nil {
		return err
	}
	if body.Rating == api.RatingRatingNone {
		body = api.Rating{}
	}
	return noContent(c, h.store.Rate(c.UserContext(), callerOf(c), id, string(body.Rating), valueOf(body.Comment)))
}

func (h *handlers) ListFeedback(c *fiber.Ctx, params api.ListFeedbackParams) error {
	feedback, err := h.store.Feedback(c.UserContext(), callerOf(c).TenantID, paging(params.Cursor, params.Limit))
	return replyTo(c)(store.MapList(feedback, func(f store.Feedback) fiber.Map {
		run := f.Run
		return fiber.Map{
			"run": run.ID, "rating": run.Feedback, "comment": f.Comment, "question": cmp.Or(run.Request.Question, run.Request.Title),
			"answer": run.Answer, "source": run.Request.Source, "plan": run.Plan, "created_at": run.CreatedAt,
		}
	}), err)
}

func (h *handlers) PromoteRun(c *fiber.Ctx, id string) error {
	run, err := h.store.ReviewableRun(c.UserContext(), callerOf(c), id)
	if err := cmp.Or(err, checkWorked(run)); err != nil {
		return err
	}
	pair := planner.VerifiedPair{Question: cmp.Or(run.Request.Question, run.Request.Title), Plan: run.Plan}
	if pair.Question == "" || run.Request.Source == "" || len(run.Request.Params) > 0 {
		return invalid("Only a run with a question or a title, a source and no parameters can become a verified pair.")
	}
	noteForAudit(c, pair.Question)
	return h.editKnowledge(c, run.Request.Source, func(knowledge *planner.Knowledge) {
		asksTheSame := func(other planner.VerifiedPair) bool { return strings.EqualFold(other.Question, pair.Question) }
		knowledge.Verified = append(slices.DeleteFunc(knowledge.Verified, asksTheSame), pair)
	})
}
