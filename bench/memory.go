package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// treePSS is the proportional set size in bytes of a process and all its descendants: a shared page counts once in all.
func treePSS(root int) (total float64, err error) {
	children := childrenByParent()
	for queue := []int{root}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", queue[0]))
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ESRCH) {
			return 0, err
		}
		var kilobytes float64
		if _, line, found := bytes.Cut(rollup, []byte("\nPss:")); found {
			_, _ = fmt.Sscan(string(line), &kilobytes)
		}
		total += 1024 * kilobytes
	}
	return total, nil
}

func childrenByParent() map[int][]int {
	children := map[int][]int{}
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // a process may have ended
		pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
		if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 1 {
			parent, _ := strconv.Atoi(fields[1])
			children[parent] = append(children[parent], pid)
		}
	}
	return children
}

// watchMemory samples a process tree before and during a trial. Sampling slows the work, so its time is not used.
func watchMemory(ctx context.Context, pid int, try func(context.Context) (trial, error)) (before, peak float64, err error) {
	if before, err = treePSS(pid); err != nil {
		return 0, 0, err
	}
	done := make(chan error, 1)
	go func() {
		_, err := try(ctx)
		done <- err
	}()
	for peak = before; ; {
		select {
		case err := <-done:
			return before, peak, err
		case <-time.After(2 * time.Millisecond):
			now, _ := treePSS(pid) // readable a moment ago
			peak = max(peak, now)
		}
	}
}

// killAbove keeps a server that has lost its bounds from taking the machine with it.
const killAbove = 3 << 30

// peakDuring samples the resident memory of the server with its DuckDB children, and leaves the jails out.
func (s *server) peakDuring(work func() error) (peak float64, err error) {
	done := make(chan error, 1)
	go func() { done <- work() }()
	for {
		if peak = max(peak, s.resident()); peak > killAbove {
			_ = s.cmd.Process.Kill()
			return peak, errors.Join(errors.New("the server was killed for its size"), <-done)
		}
		select {
		case err := <-done:
			return peak, err
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// resident counts the program's own pages once, as the children share them.
func (s *server) resident() float64 {
	pid := strconv.Itoa(s.cmd.Process.Pid)
	total, _ := residentPages(pid)
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list) // a thread may have ended
		for child := range strings.FieldsSeq(string(children)) {
			if command, _ := os.ReadFile("/proc/" + child + "/cmdline"); bytes.HasPrefix(command, []byte("quern-duckdb")) {
				all, shared := residentPages(child)
				total += all - shared
			}
		}
	}
	return float64(total * os.Getpagesize())
}

// residentPages is zero for a process that has ended.
func residentPages(pid string) (all, shared int) {
	var size int
	pages, _ := os.ReadFile("/proc/" + pid + "/statm")
	_, _ = fmt.Sscan(string(pages), &size, &all, &shared)
	return all, shared
}
