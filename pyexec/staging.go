package pyexec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"quern/frame"
)

// Folders of the scratch space, each mounted at the root of the jail. The jail cannot write to the last two.
const (
	workDir   = "work"
	inputsDir = "inputs"
	skillsDir = "skills"
)

// staged is what the host put into the scratch space for one step only.
type staged struct {
	paths  []string          // under inputsDir and skillsDir
	copies map[string]string // the digests of the input files that also lie in the working directory
}

func (b *box) stage(step Step) error {
	for name, files := range step.Skills {
		if err := b.stageSkill(path.Join(skillsDir, name), files); err != nil {
			return fmt.Errorf("mount the skill %s: %w", name, err)
		}
	}
	if step.Kind == "python" {
		return nil
	}
	b.staged.copies = map[string]string{}
	for _, input := range step.Inputs {
		if err := b.stageInput(input); err != nil {
			return err
		}
	}
	return nil
}

func (b *box) stageSkill(dir string, files fs.FS) error {
	b.staged.paths = append(b.staged.paths, dir)
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := files.Open(name)
		if err != nil {
			return err
		}
		_, err = b.put(path.Join(dir, name), copyFrom(content))
		return errors.Join(err, content.Close())
	})
}

func (b *box) stageInput(input Input) (err error) {
	if input.Frame == nil && input.Stored == nil {
		if input.Stored, err = frame.OpenParquet(bytes.NewReader(input.Parquet), int64(len(input.Parquet))); err != nil {
			return fmt.Errorf("read the input %s: %w", input.Name, err)
		}
		if input.Stored.Truncated() {
			return truncatedInput(input.Name)
		}
	}
	for _, format := range []frame.Format{frame.Parquet, frame.CSV} {
		name := input.Name + "." + string(format)
		original := path.Join(inputsDir, name)
		b.staged.paths = append(b.staged.paths, original)
		digest, err := b.put(original, func(to io.Writer) error { return input.writeFile(to, format) })
		if err != nil {
			return fmt.Errorf("write %s: %w", name, err)
		}
		if b.Scratch.Link(original, path.Join(workDir, name)) == nil {
			b.staged.copies[name] = digest
		}
	}
	return nil
}

// writeFile gives instants in the table's zone, so that a script that cuts a month out of the text finds the right one.
func (i Input) writeFile(to io.Writer, format frame.Format) error {
	options := frame.WriteOptions{Format: format, Raw: true}
	return buffering(to, func(to io.Writer) error {
		if i.Frame != nil {
			return i.Frame.WriteLocal(to, options)
		}
		return i.Stored.Write(to, frame.Selection{Local: true}, options)
	})
}

// unstage removes what stage put there. An input file that the step rewrote stays, as a file of its own making.
func (b *box) unstage() error {
	var failures []error
	for name, digest := range b.staged.copies {
		if b.digestIs(path.Join(workDir, name), digest) {
			failures = append(failures, b.Scratch.Remove(path.Join(workDir, name)))
		}
	}
	for _, name := range b.staged.paths {
		failures = append(failures, b.Scratch.Remove(name))
	}
	b.staged = staged{}
	return errors.Join(failures...)
}
