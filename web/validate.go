package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"mime"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/gofiber/fiber/v2"

	"quern/internal/store"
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
	if len(bytes.TrimSpace(body)) == 0 {
		body = []byte("{}")
	}
	var value any
	if err := json.Unmarshal(body, &value); err != nil {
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
	if field := broken.JSONPointer(); len(field) > 0 {
		subject = "Field " + strconv.Quote(strings.Join(field, "."))
	}
	return invalid("%s is wrong: %s.", subject, broken.Reason)
}

func mediaType(c *fiber.Ctx) string {
	media, _, _ := mime.ParseMediaType(c.Get(fiber.HeaderContentType))
	return media
}

// decode reads the JSON body that the guard has validated.
func decode(c *fiber.Ctx, into any) error {
	body, _ := c.Locals(bodyKey).([]byte)
	err := json.Unmarshal(body, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return invalid("Field %q is wrong: it cannot be a %s.", wrong.Field, wrong.Value)
	}
	if err != nil {
		return invalid("The body is wrong: %v.", err)
	}
	return nil
}

// checkName keeps the names that callers choose usable in a URL, a prompt and a file's name.
func checkName(kind, name string) error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-. ", r)
	}
	if name == "" || utf8.RuneCountInString(name) > 100 || strings.ContainsFunc(name, odd) || strings.Trim(name, ". ") != name {
		return invalid("%q cannot name a %s: use up to 100 letters, digits, _ and -, with dots and spaces only inside.", name, kind)
	}
	return nil
}

func invalid(format string, args ...any) error { return store.Refuse(store.Invalid, format, args...) }

func valueOf[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func paging(cursor *string, limit *int) store.Paging {
	return store.Paging{Cursor: valueOf(cursor), Limit: valueOf(limit)}
}
