package duckdb

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"quern/fault"
	"quern/sqlstep/internal/engine"
)

// What a query's parse tree may hold. DuckDB calls a COPY or a DELETE inside a WITH a SELECT, so each node is checked.
var (
	queryNodes     = strings.Fields("SELECT_NODE SET_OPERATION_NODE RECURSIVE_CTE_NODE CTE_NODE")
	tableNodes     = strings.Fields("BASE_TABLE SUBQUERY JOIN TABLE_FUNCTION EXPRESSION_LIST EMPTY PIVOT SHOW_REF")
	tableFunctions = strings.Fields("range generate_series unnest repeat json_each json_tree pg_timezone_names")
	// These change the session, which later queries share, or plan a query that the guard has not seen.
	refusedFunctions = strings.Fields("setseed nextval setval write_log json_serialize_plan")
)

var errNoTree = engine.Reject("this is not a SELECT")

// guard parses sql with DuckDB's own parser, and refuses all but one query that only reads tables.
func (db *database) guard(sql string) error {
	var serialized []byte
	err := db.QueryRow(`SELECT json_serialize_sql($1::VARCHAR, skip_null := true, skip_empty := true)::VARCHAR`, sql).Scan(&serialized)
	if err != nil {
		return err
	}
	var parsed struct {
		Error      bool
		Kind       string `json:"error_type"`
		Message    string `json:"error_message"`
		Position   string
		Statements []any
	}
	switch err := json.Unmarshal(serialized, &parsed); {
	case err != nil:
		return engine.Reject("it is nested too deeply to be checked")
	case parsed.Error && parsed.Kind == "parser":
		if offset, err := strconv.Atoi(parsed.Position); err == nil {
			parsed.Message += engine.Position(sql, len([]rune(sql[:min(max(offset, 0), len(sql))]))+1)
		}
		return &engine.Error{Fault: fault.New(fault.SQLError, "%s", parsed.Message), Private: parsed.Message}
	case parsed.Error:
		return errNoTree
	case len(parsed.Statements) != 1:
		return engine.Reject("the text holds %d statements", len(parsed.Statements))
	default:
		return checkTree(parsed.Statements[0], false)
	}
}

func checkTree(tree any, isTable bool) error {
	if list, ok := tree.([]any); ok {
		for _, item := range list {
			if err := checkTree(item, false); err != nil {
				return err
			}
		}
	}
	node, _ := tree.(map[string]any)
	if err := checkNode(node, isTable); err != nil {
		return err
	}
	for key, child := range node {
		holdsTable := key == "from_table" || isTable && (key == "left" || key == "right" || key == "source")
		if err := checkTree(child, holdsTable); err != nil {
			return err
		}
	}
	return nil
}

func checkNode(node map[string]any, isTable bool) error {
	kind, _ := node["type"].(string)
	switch {
	case strings.HasSuffix(kind, "_NODE") && !slices.Contains(queryNodes, kind), isTable && !slices.Contains(tableNodes, kind):
		return engine.Reject("it holds a %s", strings.TrimSuffix(strings.TrimSuffix(kind, "_NODE"), "_QUERY"))
	case kind == "TABLE_FUNCTION":
		call, _ := node["function"].(map[string]any)
		if name := functionName(call); !slices.Contains(tableFunctions, name) {
			return engine.Reject("%s() may not be used; select from the source's tables", name)
		}
	case slices.Contains(refusedFunctions, functionName(node)):
		return engine.Reject("%s() has side effects", functionName(node))
	}
	return nil
}

func functionName(call map[string]any) string {
	name, _ := call["function_name"].(string)
	return strings.ToLower(name)
}
