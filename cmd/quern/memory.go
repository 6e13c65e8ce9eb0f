package main

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

const (
	leastMemoryMB = 64
	// restOfHeap is what the server holds beside tables: catalogs, requests and their garbage.
	restOfHeap   = 128 << 20
	ballastBytes = 48 << 20
)

// tableMemory is QUERN_MEMORY_MB in bytes, or else a quarter of the machine's memory or of this cgroup's, whichever is less.
func tableMemory() (int64, error) {
	if text := strings.TrimSpace(os.Getenv("QUERN_MEMORY_MB")); text != "" {
		megabytes, err := strconv.ParseInt(text, 10, 32)
		if err != nil || megabytes < leastMemoryMB {
			return 0, fmt.Errorf("QUERN_MEMORY_MB is %q; it must be a number of megabytes, at least %d", text, leastMemoryMB)
		}
		return megabytes << 20, nil
	}
	available, err := memlimit.FromSystem()
	if err != nil {
		return 0, fmt.Errorf("find out how much memory there is: %w; set QUERN_MEMORY_MB", err)
	}
	if limit, err := memlimit.FromCgroup(); err == nil {
		available = min(available, limit)
	}
	return max(int64(available/4), leastMemoryMB<<20), nil
}

// ballast is never touched, so it takes no memory, but the collector counts it as in use. While a table flows through in
// batches, little else is, and the collector would run so often as to take a quarter of the processor time.
var ballast []byte

// limitHeap makes the collector keep to the budget. Left alone, it lets garbage grow to the size of what is in use.
func limitHeap(tableMemory int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, ballastBytes)
		debug.SetMemoryLimit(tableMemory + restOfHeap + int64(len(ballast)))
	}
}
