package pyexec

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"quern/fault"
)

const (
	maxFiles     = 1000
	maxPathBytes = 512
)

// restoreFiles makes the working directory agree with the store.
func (b *box) restoreFiles(ctx context.Context, store FileStore, stored []File) error {
	wanted := map[string]string{}
	for _, file := range stored {
		if fs.ValidPath(file.Path) && !unstorable(file.Path) {
			wanted[file.Path] = file.SHA256
		}
	}
	for name := range b.files {
		if _, ok := wanted[name]; !ok {
			if err := b.Scratch.Remove(path.Join(workDir, name)); err != nil {
				return err
			}
			delete(b.files, name)
		}
	}
	for name, digest := range wanted {
		if have, ok := b.files[name]; ok && have == digest {
			continue
		}
		content, err := store.Open(ctx, name)
		if err != nil {
			return fmt.Errorf("load the file %s: %w", name, err)
		}
		b.files[name], err = b.put(path.Join(workDir, name), copyFrom(content))
		if err := errors.Join(err, content.Close()); err != nil {
			return fmt.Errorf("load the file %s: %w", name, err)
		}
	}
	return nil
}

func copyFrom(content io.Reader) func(io.Writer) error {
	return func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	}
}

// put writes a file into the scratch space and returns its digest.
func (b *box) put(name string, write func(io.Writer) error) (string, error) {
	hash := sha256.New()
	err := b.Scratch.Put(name, func(to io.Writer) error { return write(io.MultiWriter(to, hash)) })
	return hex.EncodeToString(hash.Sum(nil)), err
}

// digestIs compares contents, as a step can set a file's times or write through a mapping that leaves them alone.
func (b *box) digestIs(name, digest string) bool {
	file, err := b.Scratch.Open(name)
	if err != nil {
		return false
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, io.LimitReader(file, b.Scratch.Size())) // A sparse file may claim any size.
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == digest
}

// unstorable reports whether a path is unfit for a URL, a database or a listing.
func unstorable(name string) bool {
	return len(name) > maxPathBytes || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl)
}

// listFiles gives the size of each regular file in the working directory, or an error if they pass a limit.
func (b *box) listFiles(limits Limits) (map[string]int64, error) {
	sizes, room := map[string]int64{}, megabytes(limits.DiskMB)
	skip := func(name string) bool { return unstorable(strings.TrimPrefix(name, workDir+"/")) }
	err := b.Scratch.Walk(workDir, skip, func(name string, size int64) error {
		// Holes and hard links take no space here, but would in the store.
		if room -= size; room < 0 {
			return diskLimit(limits)
		}
		if sizes[strings.TrimPrefix(name, workDir+"/")] = size; len(sizes) > maxFiles {
			return fault.New(fault.OutputLimit, "the working directory passed the limit of %d files. Put temporary files in /tmp", maxFiles)
		}
		return nil
	})
	return sizes, err
}

// saveFiles makes the store agree with the working directory, and returns what was made or changed.
func (b *box) saveFiles(ctx context.Context, store FileStore, limits Limits) (saved []File, err error) {
	sizes, err := b.listFiles(limits)
	if err != nil {
		return nil, err
	}
	for name, size := range sizes {
		if digest, ok := b.files[name]; ok && b.digestIs(path.Join(workDir, name), digest) {
			continue
		}
		file, err := b.saveFile(ctx, store, name, size)
		if err != nil {
			return saved, fmt.Errorf("save the file %s: %w", name, err)
		}
		saved = append(saved, file)
	}
	slices.SortFunc(saved, func(a, b File) int { return cmp.Compare(a.Path, b.Path) })
	// Removing comes last, so that a renamed file is never in neither place.
	for name := range b.files {
		if _, ok := sizes[name]; !ok {
			if err := store.Remove(ctx, name); err != nil {
				return saved, fmt.Errorf("remove the file %s: %w", name, err)
			}
			delete(b.files, name)
		}
	}
	return saved, nil
}

func (b *box) saveFile(ctx context.Context, store FileStore, name string, size int64) (File, error) {
	content, err := b.Scratch.Open(path.Join(workDir, name))
	if err != nil {
		return File{}, err
	}
	defer func() { _ = content.Close() }()
	hash := sha256.New()
	file, err := store.Save(ctx, name, io.TeeReader(io.LimitReader(content, size), hash))
	b.files[name] = hex.EncodeToString(hash.Sum(nil))
	return file, err
}
