package web_test

import (
	"bytes"
	"fmt"
	"mime/multipart"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"quern/internal/apitest"
	_ "quern/sqlstep/duckdb"
)

const shopFiles = "/v1/sources/upload-shop/files"

// sendFiles posts a form with a file for each pair of name and content.
func sendFiles(client apitest.Client, path string, namesAndContents ...string) apitest.Reply {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	_ = form.WriteField("note", "ignored")
	for i := 0; i < len(namesAndContents); i += 2 {
		file, _ := form.CreateFormFile("file", namesAndContents[i])
		_, _ = file.Write([]byte(namesAndContents[i+1]))
	}
	_ = form.Close()
	return client.With("Content-Type", form.FormDataContentType()).Do(post, path, body.Bytes())
}

func queryShop(client apitest.Client, code string) apitest.Run {
	return client.Run(plan(object{"source": "upload-shop"}, sql("rows", code)))
}

func TestUploadsAreJoinedReplacedAndDeleted(t *testing.T) {
	s := newServer(t)
	orders := sendFiles(s.Client, shopFiles, "Orders.csv", "Report;\ncity;amount\nKöln;1.250,50\nOslo;2\n")
	assert.Equal(t, 201, orders.Status)
	assert.Equal(t, "ROW_SKIPPED", orders.Object()["warnings"].([]any)[0].(object)["code"])
	cities := sendFiles(s.Client, shopFiles, "cities.jsonl", `{"city":"Köln","land":"DE"}`).Text("id")
	const joined = "SELECT land, amount FROM orders JOIN cities USING (city)"
	queryShop(s.Client, joined).HasRows(`[["DE", 1250.5]]`)

	sendFiles(s.Client, shopFiles, "Orders.csv", "city,amount\nKöln,7\n").OK()
	queryShop(s.Client, joined).HasRows(`[["DE", 7]]`)
	assert.ElementsMatch(t, []any{"cities.jsonl", "Orders.csv"}, field(s.Get(shopFiles).Items(), "filename"))
	s.Get(shopFiles+"/"+orders.Text("id")).Refused(404, "no upload")

	s.Do(del, shopFiles+"/"+cities, nil).OK()
	s.Do(del, shopFiles+"/"+cities, nil).Refused(404, "no upload")
	queryShop(s.Client, joined).Failed("SQL_ERROR")
	s.Do(del, shopFiles+"/"+s.Get(shopFiles).Items()[0]["id"].(string), nil).OK()
	assert.Empty(t, s.Get("/v1/sources/upload-shop/catalog").Object()["tables"])
}

func TestARefusedUploadLeavesTheSourceAsItWas(t *testing.T) {
	s := newServer(t)
	name, admin := s.Tenant(object{"upload_mb": 1, "max_columns": 2})
	sendFiles(admin, shopFiles, "t.csv", "").Refused(422, "t.csv cannot be read: it is empty")
	admin.Get("/v1/sources/upload-shop").Refused(404, "no source")

	sendFiles(admin, shopFiles, "t.csv", "a\n1\n").OK()
	sendFiles(admin, shopFiles, "t.csv", "PK\x03\x04 cut short").Refused(422, "damaged")
	sendFiles(admin, shopFiles, "t.csv", strings.Repeat("1\n", 1<<20)).Refused(413, "upload_mb")
	sendFiles(admin, shopFiles, "t.csv", "a,b,c\n").Refused(413, "max_columns")
	sendFiles(admin, shopFiles, "t.tsv", "a\n2\n").Refused(409, `from "t.csv"`)
	sendFiles(admin, shopFiles, "t.csv", "a\n2\n", "u.csv", "a\n2\n").Refused(422, "one file")
	sendFiles(admin, shopFiles).Refused(400, "field `file`")
	admin.Do(post, shopFiles, "a\n2\n").Refused(400, "multipart/form-data")
	queryShop(admin, "FROM t").HasRows(`[[1]]`)
	assert.Len(t, admin.Get(shopFiles).Items(), 1)
	assert.Contains(t, field(s.Get("/v1/admin/plans/"+name+"/pressure").Items(), "limit"), "max_columns")

	database(t, s.Client, "")
	sendFiles(s.Client, "/v1/sources/db/files", "t.csv", "a\n1\n").Refused(409, "is a database")
}

func TestACorrectionReadsTheOriginalAgain(t *testing.T) {
	s := newServer(t)
	upload := shopFiles + "/" + sendFiles(s.Client, shopFiles, "t.csv", "x,y\ncode,day\n1.50,01/02/2024\n").Text("id")
	correct := func(correction object) apitest.Reply {
		return s.Do(patch, upload, object{"corrections": object{"t": correction}})
	}
	chosen := object{"header_row": 2.0, "types": object{"code": "text"}, "date_order": "day_first"}
	correct(chosen).OK()
	correct(object{"types": object{"price": "text"}}).Refused(422, `no column "price"`)
	assert.Equal(t, object{"t": chosen}, s.Get(upload).Object()["corrections"])
	queryShop(s.Client, "SELECT code, day FROM t").HasRows(`[["1.50", "2024-02-01"]]`)

	correct(object{"header_row": 1}).OK()
	queryShop(s.Client, "SELECT x, y FROM t").HasRows(`[["code", "day"], ["1.50", "01/02/2024"]]`)

	s.Do(patch, upload, object{"corrections": object{}}).OK()
	queryShop(s.Client, "SELECT code, day FROM t").HasRows(`[["1.50", "2024-01-02"]]`)
}

func TestOnlyItsCreatorOrAnAdminChangesASourcesFiles(t *testing.T) {
	s := newServer(t)
	anna, bo := s.member("anna@example.com", "analyst"), s.member("bo@example.com", "analyst")
	upload := shopFiles + "/" + sendFiles(anna, shopFiles, "t.csv", "a\n1\n").Text("id")
	sendFiles(s.Key(object{"role": "viewer"}), "/v1/sources/other/files", "t.csv", "a\n2\n").Refused(403, "analyst")
	sendFiles(bo, "/v1/sources/other/files", "t.csv", "a\n2\n").Refused(403, "upload-other")
	sendFiles(bo, shopFiles, "t.csv", "a\n2\n").Refused(403, "whoever created")
	bo.Do(patch, upload, object{"corrections": object{}}).Refused(403, "whoever created")
	bo.Do(del, upload, nil).Refused(403, "whoever created")
	queryShop(bo, "FROM t").HasRows(`[[1]]`)

	_, stranger := s.Tenant(object{})
	stranger.Get(shopFiles).Refused(404, "no source")
	sendFiles(stranger, shopFiles, "t.csv", "a\n3\n").OK()
	stranger.Get(upload).Refused(404, "no upload")
	stranger.Do(del, upload, nil).Refused(404, "no upload")
	s.Do(del, upload, nil).OK()
	queryShop(stranger, "FROM t").HasRows(`[[3]]`)
}

func TestAnotherReplicaQueriesAnUpload(t *testing.T) {
	first := newServer(t)
	content := []byte("n\n")
	for n := range 200_000 { // several chunks in the store
		content = fmt.Appendln(content, n*7919)
	}
	sendFiles(first.Client, shopFiles, "t.csv", string(content)).OK()
	first.service.Drain(0)

	scratch := t.TempDir()
	abandoned := filepath.Join(scratch, "quern-replica-killed")
	require.NoError(t, os.Mkdir(abandoned, 0o700))
	second := newServer(t, func(options *setup) { options.service.Store, options.service.ScratchDir = first.store, scratch })
	queryShop(second.Client, "SELECT count(*), max(n) FROM t").HasRows(`[[200000, 1583792081]]`)
	assert.NoDirExists(t, abandoned)

	second.Do(del, "/v1/sources/upload-shop", nil).OK()
	second.Until("the copies are removed", func() bool {
		copies, _ := filepath.Glob(filepath.Join(scratch, "*", "*"))
		return len(copies) == 0
	})
}
