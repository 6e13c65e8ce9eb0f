package signon

import (
	"encoding/json"
	"testing"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func parse(t *testing.T, text string) (said claims) {
	require.NoError(t, json.Unmarshal([]byte(text), &said))
	return said
}

func TestGroupsAreReadAsProvidersWriteThem(t *testing.T) {
	for claim, text := range map[string]string{
		"groups":                     `{"groups": ["sales", 7]}`,
		"role":                       `{"role": "sales"}`,
		"realm_access.roles":         `{"realm_access": {"roles": ["sales"]}}`,
		"https://example.com/groups": `{"https://example.com/groups": ["sales"]}`,
	} {
		groups, named := parse(t, text).groups(claim)
		assert.True(t, named, claim)
		assert.Equal(t, []string{"sales"}, groups, claim)
	}
}

func TestGroupsThatDidNotFitAreNotReadAsNone(t *testing.T) {
	_, err := New(Settings{}).identity(&oidc.IDToken{}, parse(t, `{"_claim_names": {"groups": "src1"}}`))
	assert.ErrorContains(t, err, "more groups")
}

func TestAnEmailIsVerifiedOnlyByTheAnswerThatNamesIt(t *testing.T) {
	for _, c := range []struct{ token, info, verified string }{
		{`{"email": "a@x", "email_verified": "true"}`, `{}`, "a@x"},
		{`{"email": "a@x", "xms_edov": true}`, `{}`, "a@x"},
		{`{"email": "a@x", "email_verified": "false"}`, `{}`, ""},
		{`{"email": "a@x"}`, `{"email_verified": true}`, ""},
		{`{"email_verified": true}`, `{"email": "b@x"}`, ""},
		{`{"email": "a@x"}`, `{"email": "b@x", "email_verified": true}`, "b@x"},
	} {
		said := parse(t, c.token)
		said.fillFrom(parse(t, c.info))
		if assert.Equal(t, c.verified != "", said.emailVerified(), c) && c.verified != "" {
			assert.Equal(t, c.verified, said["email"])
		}
	}
}
