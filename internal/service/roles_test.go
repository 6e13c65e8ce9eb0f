package service_test

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"quern/internal/refusal"
	"quern/internal/service"
)

// useCases lists each use case under the least role that may call it.
var useCases = map[service.Role][]string{
	service.Viewer: {
		"AgentAnalyses", "AgentQuery", "AgentRerun", "AgentSource", "AgentSources", "CreatePersonalKey", "PersonalKeys", "RevokePersonalKey",
		"SessionTenants", "SwitchTenant",
		"ExportAnalysis", "ExportReport", "ExportRun", "Renderer", "Report", "Reports",
		"Analyses", "Analysis", "Catalog", "ChangePassword", "Conversation", "ConversationRuns",
		"Conversations", "DeleteRun", "ExplainChange", "ExportNotebook", "File", "FileVersion", "Files", "Knowledge", "PollAnalysis", "PreviewFile", "QueryMetrics", "Run",
		"RunAnalysis", "RunEvents", "Runs", "Session", "SignOut", "Skill", "Skills", "Source", "Sources", "StepChart", "StepResult", "Upload", "Uploads",
	},
	service.Analyst: {
		"DeleteSchedule", "Deliveries", "DeliverySettings", "PauseSchedule", "PutSchedule", "ReportDependents", "Schedule", "Schedules",
		"SendSchedule", "Timetable",
		"AgentRun", "AnalysisDependents", "DeleteReport", "PutReport",
		"AddUpload", "CancelRun", "Completions", "ContinueRun", "CorrectUpload", "CreateConversation", "CreateRun", "DeleteAnalysis", "DeleteConversation",
		"DeleteFile", "DeleteSkill", "DeleteSource", "DeleteUpload", "DimensionDependents", "EditChart", "EditStep", "MetricDependents",
		"PutAnalysis", "PutFile", "PutSkill", "Rate",
		"RefreshCatalog", "RewordAnalysis", "SkillDependents", "SourceDependents", "UpdateConversation", "UpdateSource", "UploadDependents",
	},
	service.Admin: {
		"AuditLog", "CreateKey", "CreateMember", "CreateSource", "DeleteMember", "DraftDefinitions", "Feedback", "ImportKnowledge",
		"Keys", "Members", "NarrowKey", "PreviewDefinition", "Promote",
		"PutKnowledge", "RevokeKey", "SetFeedbackHandled", "SetMailDomains", "TestConnection", "UpdateMember", "Usage",
	},
	service.Operator: {
		"DefaultModel", "DeleteModel", "ListServerModels", "Model", "Models", "PutModel", "TestDefaultModel", "TestModel",
		"DeleteServicePlan", "Metrics", "Pressures", "PutServicePlan", "PutTenant", "ServicePlan", "ServicePlans", "Tenant", "Tenants",
		"UsageByTenant", "WholeAuditLog",
		"PutSignOnSettings", "SignOnProvider", "SignOnSettings",
	},
}

// ranking begins with a caller who has no role, whom even a viewer's use cases must refuse.
var ranking = []service.Role{"", service.Viewer, service.Analyst, service.Admin, service.Operator}

// call passes the caller, this text for each string, and zero values for the rest.
// The service has no store, so a use case that gets past its check panics, which counts as not refusing.
func call(t *testing.T, useCase string, role service.Role, text string) (forbidden bool) {
	method := reflect.ValueOf(&service.Service{}).MethodByName(useCase)
	args := []reflect.Value{reflect.ValueOf(t.Context()), reflect.ValueOf(service.Caller{Role: role, Operator: role == service.Operator})}
	for i := len(args); i < method.Type().NumIn(); i++ {
		arg := reflect.New(method.Type().In(i)).Elem()
		if arg.Kind() == reflect.String {
			arg.SetString(text)
		}
		args = append(args, arg)
	}
	defer func() { _ = recover() }()
	results := method.Call(args)
	err, _ := results[len(results)-1].Interface().(error)
	return refusal.Is(err, refusal.Forbidden)
}

// A door may check roles too, as web does, which would hide a missing check from that door's tests.
func TestEachUseCaseChecksItsCallersRoleBeforeAnythingElse(t *testing.T) {
	for least, names := range useCases {
		for _, name := range names {
			for rank, role := range ranking {
				assert.Equal(t, rank < slices.Index(ranking, least), call(t, name, role, ""), "whether %s refuses role %q", name, role)
			}
		}
	}
}

func TestOnlyTheOperatorNamesATenant(t *testing.T) {
	for _, name := range []string{"CreateKey", "CreateMember", "Members", "UpdateMember"} {
		assert.True(t, call(t, name, service.Admin, "another"), name)
		assert.False(t, call(t, name, service.Operator, "another"), name)
	}
}

func TestEveryUseCaseHasItsLeastRoleListed(t *testing.T) {
	var listed, found []string
	for _, names := range useCases {
		listed = append(listed, names...)
	}
	for method := range reflect.TypeFor[*service.Service]().Methods() {
		takes := slices.Collect(method.Type.Ins())
		if slices.Contains(takes, reflect.TypeFor[context.Context]()) && slices.Contains(takes, reflect.TypeFor[service.Caller]()) {
			found = append(found, method.Name)
		}
	}
	assert.ElementsMatch(t, listed, found)
}
