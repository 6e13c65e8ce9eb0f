package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"mime"
	"strconv"
	"strings"

	"quern/internal/refusal"
	"quern/internal/service"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/gofiber/fiber/v2"
)

// validate holds a request's query, headers and JSON body to its operation's schemas.
func validate(c *fiber.Ctx, operation *openapi3.Operation) error {
	for _, parameter := range operation.Parameters {
		if err := validateParameter(c, parameter.Value); err != nil {
			return err
		}
	}
	if operation.RequestBody == nil {
		return nil
	}
	content := operation.RequestBody.Value.Content
	accepted := content[fiber.MIMEApplicationJSON]
	if accepted == nil || mediaType(c) != fiber.MIMEApplicationJSON && content[mediaType(c)] != nil {
		return nil
	}
	// Any other declared type is read as JSON too, since `curl -d` says that it sends a form.
	body, err := readBody(c)
	if err != nil {
		return err
	}
	var value any
	if err := json.Unmarshal(orEmptyObject(body), &value); err != nil {
		return fiber.NewError(fiber.StatusBadRequest, "The body is not valid JSON: "+err.Error()+".")
	}
	c.Locals(bodyKey, body)
	return describe("The body", accepted.Schema.Value.VisitJSON(value))
}

func validateParameter(c *fiber.Ctx, parameter *openapi3.Parameter) error {
	text := c.Query(parameter.Name)
	if parameter.In == openapi3.ParameterInHeader {
		if text = c.Get(parameter.Name); text == "" {
			c.Request().Header.Del(parameter.Name) // The generated code would try to parse an empty one.
		}
	}
	if text == "" || parameter.In == openapi3.ParameterInPath {
		return nil
	}
	schema := parameter.Schema.Value
	var value any = text
	switch {
	case schema.Type.Is(openapi3.TypeBoolean):
		if truth, err := strconv.ParseBool(text); err == nil {
			value = truth
		}
	case schema.Type.Is(openapi3.TypeInteger), schema.Type.Is(openapi3.TypeNumber):
		if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) {
			value = number
		}
	}
	return describe(strconv.Quote(parameter.Name), schema.VisitJSON(value))
}

// describe names the field and the rule that it broke, but not its value, which may be a secret.
func describe(subject string, err error) error {
	if err == nil {
		return nil
	}
	broken, ok := errors.AsType[*openapi3.SchemaError](err)
	if !ok {
		return invalid("%s does not fit the OpenAPI document.", subject)
	}
	field, reason := strings.Join(broken.JSONPointer(), "."), broken.Reason
	if field != "" {
		subject = "Field " + strconv.Quote(field)
	}
	// A schema with a pattern says in words what that means.
	if words, ok := broken.Schema.Extensions["x-must-be"].(string); ok && broken.SchemaField == "pattern" {
		reason = "it must be " + words
	}
	return &refusal.Error{Reason: refusal.Invalid, Field: field, Message: subject + " is wrong: " + reason + "."}
}

func mediaType(c *fiber.Ctx) string {
	media, _, _ := mime.ParseMediaType(c.Get(fiber.HeaderContentType))
	return media
}

// jsonBody is the body that the guard has validated, as it came.
func jsonBody(c *fiber.Ctx) []byte {
	body, _ := c.Locals(bodyKey).([]byte)
	return body
}

func orEmptyObject(body []byte) []byte {
	if len(bytes.TrimSpace(body)) == 0 {
		return []byte("{}")
	}
	return body
}

// decode reads the JSON body.
func decode(c *fiber.Ctx, into any) error {
	err := json.Unmarshal(orEmptyObject(jsonBody(c)), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("Field %q is wrong: it cannot be a %s.", wrong.Field, wrong.Value)
	}
	if err != nil {
		return invalid("The body is wrong: %v.", err)
	}
	return nil
}

func invalid(format string, args ...any) error { return refusal.New(refusal.Invalid, format, args...) }

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func paging(cursor *string, limit *int) service.Paging {
	return service.Paging{Cursor: valueOf(cursor), Limit: valueOf(limit)}
}
