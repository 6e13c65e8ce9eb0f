// Command envdir installs the named environments and prints their directories. It needs no C
// library, so the Makefile can use it to get what building Quern takes.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"quern/internal/local"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	for _, name := range os.Args[1:] {
		dir, err := local.Install(ctx, local.Env(name), os.Stderr)
		if err != nil {
			fmt.Fprintln(os.Stderr, "envdir:", err)
			os.Exit(1)
		}
		fmt.Println(dir)
	}
}
