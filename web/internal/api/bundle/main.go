// Command bundle merges the OpenAPI fragments into the document that the server embeds,
// and writes a copy without responses for oapi-codegen, which then generates request types alone.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"
)

type object = map[string]any

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: bundle FRAGMENTS_DIR DOCUMENT.json REQUESTS.json")
	}
	if err := bundle(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}

func bundle(dir, documentPath, requestsPath string) error {
	document, err := readFragments(dir)
	if err != nil {
		return err
	}
	eachOperation(document, func(operation object) {
		operation["responses"].(object)["default"] = object{"$ref": "#/components/responses/Problem"}
	})
	if err := write(documentPath, document); err != nil {
		return err
	}
	eachOperation(document, func(operation object) {
		operation["responses"] = object{"default": object{"description": "omitted"}}
	})
	delete(document, "security")
	delete(document["components"].(object), "responses")
	return write(requestsPath, document)
}

func readFragments(dir string) (object, error) {
	paths, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	if err != nil {
		return nil, err
	}
	document := object{}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		var fragment object
		if err := yaml.Unmarshal(text, &fragment); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if err := merge(document, fragment); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return document, nil
}

func merge(into, from object) error {
	for key, value := range from {
		if into[key] == nil {
			into[key] = value
			continue
		}
		existing, isObject := into[key].(object)
		added, addsObject := value.(object)
		if !isObject || !addsObject {
			return fmt.Errorf("%s is defined twice", key)
		}
		if err := merge(existing, added); err != nil {
			return fmt.Errorf("%s.%w", key, err)
		}
	}
	return nil
}

func eachOperation(document object, visit func(object)) {
	for _, path := range document["paths"].(object) {
		for _, entry := range path.(object) {
			if operation, ok := entry.(object); ok {
				visit(operation)
			}
		}
	}
}

func write(path string, document object) error {
	text, err := json.MarshalIndent(document, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}
