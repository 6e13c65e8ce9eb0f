package report

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"time"

	"quern/fault"
	"quern/internal/charting"
	"quern/internal/memory"
	"quern/pyexec"
)

var (
	//go:embed render.py
	script []byte
	//go:embed report.typ
	pdfTemplate []byte
)

var jailLimits = pyexec.Limits{Timeout: 2 * time.Minute, MemoryMB: 1024, CPUCores: 2, OutputMB: 64, DiskMB: 256}

const (
	// usualMemory is what a jail holds for a document of ordinary size, and so what it draws from the memory budget.
	usualMemory = 256 << 20
	// imagePixels is the width of a chart that is exported alone.
	imagePixels = 800
)

// Renderer makes the formats that need a jail: one for each document, so that no tenant's data meets another's.
// It is safe for concurrent use. Its errors are *fault.Error, or that of the context.
type Renderer struct {
	*installer
	slots chan struct{}
}

// NewRenderer starts nothing. If its programs are not installed, the first document that needs them waits for that.
func NewRenderer() *Renderer {
	return &Renderer{installer: newInstaller(), slots: make(chan struct{}, max(2, runtime.GOMAXPROCS(0)/2))}
}

// Chart draws a Vega-Lite spec as a PNG or an SVG.
func (r *Renderer) Chart(ctx context.Context, spec json.RawMessage, format Format) ([]byte, error) {
	chart := newDrawing(0, spec, format, imagePixels, "")
	if err := r.draw(ctx, []*drawing{chart}); err != nil {
		return nil, err
	}
	if chart.image == nil {
		return nil, fault.New(fault.CodeError, "The chart could not be drawn: %s", chart.problem)
	}
	return chart.image, nil
}

// PDF sets a document on A4 pages.
func (r *Renderer) PDF(ctx context.Context, document Document) ([]byte, error) {
	laidOut := layOut(document, paper)
	data, err := json.Marshal(laidOut)
	if err != nil {
		return nil, fmt.Errorf("encode a document: %w", err)
	}
	made, err := r.run(ctx, laidOut.drawings, map[string][]byte{"report.typ": pdfTemplate, "sheet.json": data})
	return made["report.pdf"], err
}

// draw gives each drawing its image or its problem.
func (r *Renderer) draw(ctx context.Context, drawings []*drawing) error {
	if len(drawings) == 0 {
		return nil
	}
	made, err := r.run(ctx, drawings, map[string][]byte{})
	if err != nil {
		return err
	}
	var problems map[string]string
	if err := json.Unmarshal(made["problems.json"], &problems); err != nil {
		return fmt.Errorf("read the renderer's account: %w", err)
	}
	for _, chart := range drawings {
		chart.image, chart.problem = made[chart.File], problems[chart.File]
	}
	return nil
}

// run has render.py work on the drawings and the other files, once the programs, a slot and memory are there.
func (r *Renderer) run(ctx context.Context, drawings []*drawing, files map[string][]byte) (map[string][]byte, error) {
	dir, err := r.installed.Get(ctx)
	if err != nil {
		return nil, err
	}
	select {
	case r.slots <- struct{}{}:
		defer func() { <-r.slots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	release, err := memory.TakePaced(ctx, usualMemory)
	defer release()
	if err != nil {
		return nil, err
	}
	orders := []order{}
	for _, chart := range drawings {
		orders = append(orders, chart.order())
	}
	if files["job.json"], err = json.Marshal(map[string]any{"theme": json.RawMessage(charting.Theme), "charts": orders}); err != nil {
		return nil, fmt.Errorf("encode a document's charts: %w", err)
	}
	made, err := pyexec.Tool{Runtime: dir, Script: script, Limits: jailLimits}.Run(ctx, files)
	if failure, ok := errors.AsType[*fault.Error](err); ok {
		if failure.Class == fault.CodeError { // That code is Quern's, so the caller cannot mend it.
			failure.Class = fault.SandboxUnavailable
		}
		return nil, fault.New(failure.Class, "The export could not be rendered: %s", failure.Message)
	}
	return made, err
}
