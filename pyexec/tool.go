package pyexec

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"quern/fault"
	"quern/internal/jail"
)

// Tool is a trusted Python script that works on untrusted files, behind a workspace's walls. Unlike a step, it needs no
// [Pool] and none of the data libraries.
type Tool struct {
	Runtime string // the folder of a conda environment; the script sees it at /runtime
	Script  []byte
	Limits  Limits // OutputMB bounds the files that it gives back
}

const (
	toolScript  = "/quern/tool_script.py"
	toolOutputs = workDir + "/out"
)

// Run starts a jail with the files in its working directory, and returns those that the script wrote to the folder "out".
// Nothing of the jail outlasts the call. The error is a *fault.Error, or ctx's error if that ended first.
func (t Tool) Run(ctx context.Context, files map[string][]byte) (map[string][]byte, error) {
	program, err := zygoteProgram(t.Runtime, Workspace)
	if err != nil {
		return nil, unavailable(ctx, err)
	}
	program.Args = []string{program.Args[0], "-m", "quern_runner.tool", jail.FilterPath, toolScript}
	program.Root.Files[toolScript] = t.Script
	cgroups, err := jail.OpenCgroups()
	if err == nil { // Without them, rlimits take over.
		defer cgroups.Close()
	}
	zygote, err := jail.StartZygote(ctx, program, cgroups)
	if err != nil {
		return nil, unavailable(ctx, err)
	}
	defer zygote.Close()
	spawned, err := zygote.Spawn(ctx)
	if err != nil {
		return nil, unavailable(ctx, err)
	}
	defer spawned.Close()
	outputs, err := (&box{Jail: spawned}).runTool(ctx, files, t.Limits.withDefaults(Workspace))
	return outputs, classify(ctx, err)
}

func (b *box) runTool(ctx context.Context, files map[string][]byte, limits Limits) (map[string][]byte, error) {
	if err := b.setLimits(limits, 0, 0); err != nil {
		return nil, err
	}
	for name, content := range files {
		if err := b.Scratch.Put(path.Join(workDir, name), copyFrom(bytes.NewReader(content))); err != nil {
			return nil, fmt.Errorf("hand over %s: %w", name, err)
		}
	}
	timed, stop := context.WithTimeout(ctx, limits.Timeout)
	defer stop()
	defer context.AfterFunc(timed, b.Kill)()
	if err := b.Send([]byte("+")); err != nil {
		return nil, err
	}
	complaint, _ := io.ReadAll(io.LimitReader(b.Replies(), maxMessageBytes)) // It ends with the jail, whose exit says how.
	switch exit := b.Wait(); {
	case b.Usage().OutOfMemory:
		return nil, fault.New(fault.MemoryLimit, "it needed more than %d MB", limits.MemoryMB)
	case timed.Err() != nil:
		return nil, fault.New(fault.Timeout, "it took longer than %s", limits.Timeout)
	case exit != jail.Exit{}:
		return nil, fault.New(fault.CodeError, "%s", cmp.Or(storable(complaint), fmt.Sprintf("it ended with %+v", exit)))
	}
	return b.toolOutputs(limits)
}

func (b *box) toolOutputs(limits Limits) (map[string][]byte, error) {
	outputs, room := map[string][]byte{}, megabytes(limits.OutputMB)
	err := b.Scratch.Walk(toolOutputs, unstorable, func(name string, size int64) error {
		if room -= size; room < 0 {
			return fault.New(fault.OutputLimit, "it made more than %d MB", limits.OutputMB)
		}
		file, err := b.Scratch.Open(name)
		if err != nil {
			return err
		}
		content := make([]byte, size)
		_, err = io.ReadFull(file, content)
		outputs[strings.TrimPrefix(name, toolOutputs+"/")] = content
		return errors.Join(err, file.Close())
	})
	return outputs, err
}
