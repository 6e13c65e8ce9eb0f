package sqlstep_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/sqlstep"
)

func TestOpenRefusesBadURLs(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://u:sesame%zz@h/db":                   "malformed",
		"postgres://u:sesame#x@h/db":                    "malformed",
		"postgres://u:12/sesame@h/db":                   "no user",
		"host=h password=sesame":                        "must start with",
		"oracle://u:sesame@h":                           "must start with",
		"postgres://u:sesame@h/db?sslkey=key.pem":       "only the operator",
		"postgres://u:sesame@h/db?passfile=pgpass":      "only the operator",
		"postgres://u:sesame@/db?host=/sockets":         "Unix socket",
		"postgres://u:sesame@h/db?sslmode=maybe":        "sslmode must be",
		"mysql://u:sesame@h/db?allowAllFiles=true":      "not supported",
		"mysql://u:sesame@h/db?socket=db.sock":          "only the operator",
		"trino://u:sesame@h/c?tls=false":                "needs TLS",
		"mysql://u:sesame@h/db?ssl-ca=ca.pem":           "only the operator",
		"trino://u:sesame@h/c?sslrootcert=ca.pem":       "only the operator",
		"postgres://u:sesame@h/db?connect_timeout=soon": "whole number",
		"trino://u@h": "catalog",
	} {
		_, err := sqlstep.Open(url, sqlstep.Options{})
		if assert.ErrorContains(t, err, want, url) {
			assert.NotContains(t, err.Error(), "sesame")
		}
	}
}

func TestRedact(t *testing.T) {
	for url, want := range map[string]string{
		"postgres://u@h:5432/db?sslmode=require":     "postgres://u@h:5432/db?sslmode=require",
		"host=h password=sesame":                     "host=h password=xxxxx",
		"postgres://u:sesame@h:5432/db":              "postgres://u:xxxxx@h:5432/db",
		"postgres://u:s@e/s?a#me@h/db":               "postgres://u:xxxxx@h/db",
		"postgres://u:my-pass=sesame@h/db":           "postgres://u:xxxxx@h/db",
		"postgres://h:1/db?password=se@same&user=u":  "postgres://h:1/db?password=xxxxx&user=u",
		"mysql://u@h/db?ssl-key=sesame&ssl-ca=x":     "mysql://u@h/db?ssl-key=xxxxx&ssl-ca=x",
		"postgres://u:a@h/db?pass%77ord=sesame":      "postgres://u:xxxxx@h/db?pass%77ord=xxxxx",
		"postgres://u@h/db?%70assword=sesame&port=1": "postgres://u@h/db?%70assword=xxxxx&port=1",
	} {
		assert.Equal(t, want, sqlstep.Redact(url))
	}
}
