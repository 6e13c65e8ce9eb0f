package web_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAChangeIsExplainedAndSavedWithNoModel(t *testing.T) {
	s, _ := serverWithMetrics(t)
	const path = "/v1/sources/db/explanations?wait=30"
	asked := func(query object) object { return object{"query": query} }
	ofChart := object{"metrics": []string{"gross"}, "by": []string{"month"}, "order": []string{"month"}, "during": "2024-02"}
	const rose = "Gross rose 100.0%, from 120 (January 2024) to 240 (February 2024)."

	id, _ := s.Conversation()
	run := s.Do(post, path, object{"query": ofChart, "conversation": id}).Run()
	assert.Contains(t, run.Answer, rose)
	s.Do(put, "/v1/analyses/why", object{"run": run.ID}).OK()
	assert.Equal(t, run.Answer, s.Do(post, "/v1/analyses/why/runs?wait=30", object{}).Run().Answer)
	assert.Contains(t, string(s.Get("/v1/analyses/why/result?format=csv").OK().Body), "All segments,120,240,120")

	viewer := s.Key(object{"role": "viewer", "scope": "saved"})
	assert.Contains(t, viewer.Do(post, path, asked(ofChart)).Run().Answer, rose)
	viewer.Do(post, path, asked(object{"metrics": []string{"gross"}, "by": []string{"sale.id"}, "during": "2024"})).Refused(403, "declared dimensions")
	viewer.Do(post, path, object{"query": ofChart, "conversation": id}).Refused(404, "no conversation")
	s.Do(post, path, asked(object{"metrics": []string{"gross"}})).Refused(422, "a period")
	s.Do(post, path, asked(object{"metrics": []string{"gros"}, "during": "2024"})).Refused(404, `metric "gros"`)
}
