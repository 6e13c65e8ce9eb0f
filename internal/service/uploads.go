package service

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/internal/ingest"
	"quern/internal/refusal"
	"quern/internal/sources"
	"quern/internal/store"
)

// analystsPrefix starts the names of the sources that analysts may create. All other names are the admins' to give.
const analystsPrefix = "upload-"

// Upload is a file in a source of uploads, and the report on reading it.
type Upload = store.Upload

// Corrections overrule how a file is read, by table name.
type Corrections = map[string]ingest.Correction

func uploadTarget(caller Caller, name string) store.UploadTarget {
	return store.UploadTarget{Caller: caller, Source: name, Admit: func(source store.Source) error {
		switch {
		case source.Engine != store.FilesEngine:
			return refusal.New(refusal.Conflict, "Source %q is a database, so it takes no files. Upload to a source with another name.", name)
		case !mayChangeSource(caller, source):
			return refusal.New(refusal.Forbidden, "Only an admin, or whoever created source %q, may change its files.", name)
		}
		return nil
	}}
}

// AddUpload reads a file into a source's tables, and creates the source if need be. A file of the same name is replaced,
// and passes on its corrections and the names of its tables. If it fails, the source is as it was.
func (s *Service) AddUpload(ctx context.Context, caller Caller, sourceName, filename string, content Content) (Upload, error) {
	if err := cmp.Or(Require(caller, Analyst), checkName("source", sourceName), checkFilename(filename)); err != nil {
		return Upload{}, err
	}
	options, err := s.inheritance(ctx, caller, sourceName, filename)
	if err != nil {
		return Upload{}, err
	}
	file, remove, err := s.spool(ctx, caller, content, caller.Limits.UploadMB, "upload_mb")
	if err != nil {
		return Upload{}, err
	}
	defer remove()
	upload, err := s.readUpload(ctx, caller, file.Name(), filename, options, func(reading store.Reading) (Upload, error) {
		return s.store.AddUpload(ctx, uploadTarget(caller, sourceName), filename, file.Name(), reading)
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "createUpload", target: address("sources", sourceName, "files"), detail: filename})
	}
	return upload, err
}

func checkFilename(filename string) error {
	if len(filename) > 255 || !utf8.ValidString(filename) || strings.ContainsFunc(filename, unicode.IsControl) {
		return invalid("A file's name must be UTF-8 of at most 255 bytes, with no control character.")
	}
	return nil
}

// inheritance checks that the caller may upload to a source, and gives what a file takes over from the one that it replaces.
func (s *Service) inheritance(ctx context.Context, caller Caller, sourceName, filename string) (options ingest.Options, err error) {
	source, err := s.store.Source(ctx, caller.TenantID, sourceName)
	if refusal.Is(err, refusal.NotFound) {
		if !caller.Has(Admin) && !strings.HasPrefix(sourceName, analystsPrefix) {
			return options, refusal.New(refusal.Forbidden, "Only an admin may create a source %q. An analyst may create %q.", sourceName, analystsPrefix+sourceName)
		}
		return options, nil
	}
	if err := cmp.Or(err, uploadTarget(caller, sourceName).Admit(source)); err != nil {
		return options, err
	}
	earlier, err := s.store.UploadNamed(ctx, source, filename)
	if earlier == nil {
		return options, err
	}
	options.Inherited = true
	if err := errors.Join(json.Unmarshal(earlier.Tables, &options.Earlier), json.Unmarshal(earlier.Corrections, &options.Corrections)); err != nil {
		return options, fmt.Errorf("decode the earlier reading of %s: %w", filename, err)
	}
	return options, nil
}

// readUpload turns a file into tables, which last until keep has stored them.
func (s *Service) readUpload(
	ctx context.Context, caller Caller, path, filename string, options ingest.Options, keep func(store.Reading) (Upload, error),
) (Upload, error) {
	dir, remove, err := s.scratch.NewFolder()
	if err != nil {
		return Upload{}, err
	}
	defer remove()
	result, err := sources.ReadFile(s.budgeted(ctx, caller), path, filename, dir, caller.Limits, options)
	if err != nil {
		return Upload{}, s.counted(ctx, caller, err)
	}
	reading := store.Reading{Tables: result.Tables, Warnings: result.Warnings, Corrections: result.Corrections, Parquet: map[string]string{}}
	for _, table := range result.Tables {
		reading.Parquet[table.Name] = ingest.TablePath(dir, table.Name)
	}
	upload, err := keep(reading)
	return upload, s.counted(ctx, caller, err)
}

// CorrectUpload reads an upload's original again, with these corrections in place of any earlier ones.
func (s *Service) CorrectUpload(ctx context.Context, caller Caller, sourceName, id string, corrections Corrections) (Upload, error) {
	_, upload, err := s.changeableUpload(ctx, caller, sourceName, id)
	if err != nil {
		return Upload{}, err
	}
	options := ingest.Options{Corrections: corrections}
	if err := json.Unmarshal(upload.Tables, &options.Earlier); err != nil {
		return Upload{}, fmt.Errorf("decode the earlier reading of %s: %w", upload.Filename, err)
	}
	original, remove, err := s.scratch.NewFile()
	if err != nil {
		return Upload{}, err
	}
	defer remove()
	_, err = original.ReadFrom(s.store.ReadBlob(ctx, caller.TenantID, upload.ID, upload.Size))
	if errors.Is(err, store.ErrBlobGone) {
		return Upload{}, refusal.New(refusal.Conflict, "%q has just been replaced or deleted.", upload.Filename)
	} else if err != nil {
		return Upload{}, fmt.Errorf("copy %s: %w", upload.Filename, err)
	}
	corrected, err := s.readUpload(ctx, caller, original.Name(), upload.Filename, options, func(reading store.Reading) (Upload, error) {
		return s.store.CorrectUpload(ctx, uploadTarget(caller, sourceName), upload.ID, reading)
	})
	if err == nil {
		s.audit(ctx, caller, change{action: "correctUpload", target: address("sources", sourceName, "files", id), detail: upload.Filename})
	}
	return corrected, err
}

// DeleteUpload removes a file and its tables, whatever rests on them.
func (s *Service) DeleteUpload(ctx context.Context, caller Caller, sourceName, id string) error {
	source, upload, err := s.changeableUpload(ctx, caller, sourceName, id)
	if err != nil {
		return err
	}
	if err := s.store.DeleteUpload(ctx, uploadTarget(caller, sourceName), id); err != nil {
		return err
	}
	s.sources.Forget(source)
	s.audit(ctx, caller, change{action: "deleteUpload", target: address("sources", sourceName, "files", id), detail: upload.Filename})
	return nil
}

func (s *Service) changeableUpload(ctx context.Context, caller Caller, sourceName, id string) (store.Source, Upload, error) {
	source, upload, err := s.upload(ctx, caller, Analyst, sourceName, id)
	if err == nil {
		err = uploadTarget(caller, sourceName).Admit(source)
	}
	return source, upload, err
}

func (s *Service) upload(ctx context.Context, caller Caller, role Role, sourceName, id string) (store.Source, Upload, error) {
	source, err := s.source(ctx, caller, role, sourceName)
	if err != nil {
		return source, Upload{}, err
	}
	upload, err := s.store.Upload(ctx, source, id)
	return source, upload, err
}

// Upload reads one upload.
func (s *Service) Upload(ctx context.Context, caller Caller, sourceName, id string) (Upload, error) {
	_, upload, err := s.upload(ctx, caller, Viewer, sourceName, id)
	return viewUpload(caller, upload), err
}

// Uploads lists a source's uploads by file name.
func (s *Service) Uploads(ctx context.Context, caller Caller, sourceName string, paging Paging) (List[Upload], error) {
	source, err := s.source(ctx, caller, Viewer, sourceName)
	if err != nil {
		return List[Upload]{}, err
	}
	page, err := s.store.Uploads(ctx, source, paging)
	return store.MapList(page, func(upload Upload) Upload { return viewUpload(caller, upload) }), err
}

// viewUpload keeps a file's values from those who see only what was saved. Its previews have some, and its warnings quote some.
func viewUpload(caller Caller, upload Upload) Upload {
	if seesData(caller) {
		return upload
	}
	tables, warnings := []ingest.Table{}, []ingest.Warning{}
	_, _ = json.Unmarshal(upload.Tables, &tables), json.Unmarshal(upload.Warnings, &warnings) // What cannot be read stays hidden.
	for i := range tables {
		tables[i].Preview = [][]any{}
	}
	for i := range warnings {
		warnings[i].Message = "There is a doubt about how this file was read. An analyst can see the details."
	}
	upload.Tables, _ = json.Marshal(tables)
	upload.Warnings, _ = json.Marshal(warnings)
	return upload
}
