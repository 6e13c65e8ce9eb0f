// Package api holds the OpenAPI document, bundled from web/api, and the routes and request types generated from it.
package api

import _ "embed"

//go:generate go run ./bundle ../../api openapi.gen.json requests.json
//go:generate go tool oapi-codegen -config codegen.yaml requests.json
//go:generate rm requests.json

// Document is the OpenAPI document as JSON.
//
//go:embed openapi.gen.json
var Document []byte
