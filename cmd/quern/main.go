// Command quern answers analysts' questions with read-only SQL and jailed Python.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	_ "quern/sqlstep/duckdb" // the engine for uploaded files
)

// version is set by the build.
var version = "dev"

var commands = []struct {
	name, summary string
	run           func(ctx context.Context, args []string) error
}{
	{"serve", "run the web UI and the REST API", runServe},
	{"ask", "answer one question in the terminal", runAsk},
	{"mcp", "serve one source to an agent, over standard input and output", runMCP},
	{"doctor", "check the jail, the runtime, the store and the model", runDoctor},
	{"eval", "score answers against gold results", runEval},
	{"import", "turn a dbt manifest or an Ossie model into knowledge", runImport},
	{"setup", "install the runtimes ahead of first use", runSetup},
	{"backup", "write the store to a file", runBackup},
	{"restore", "fill an empty store from a backup", runRestore},
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // A second signal ends the program at once.
	err := run(ctx, os.Args[1:])
	switch {
	case err == nil, errors.Is(err, flag.ErrHelp):
		return
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		os.Exit(130)
	case !errors.Is(err, errReported):
		fmt.Fprintln(os.Stderr, "quern:", err)
	}
	os.Exit(1)
}

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		printUsage(os.Stderr)
		return errReported
	}
	for _, command := range commands {
		if command.name == args[0] {
			return command.run(ctx, args[1:])
		}
	}
	switch args[0] {
	case "help", "-h", "--help":
		printUsage(os.Stdout)
	case "version", "--version":
		fmt.Println("quern", version)
	default:
		return fmt.Errorf("there is no command %q; `quern help` lists them", args[0])
	}
	return nil
}

func printUsage(to io.Writer) {
	usage := "Usage: quern COMMAND [FLAGS]\n\n"
	for _, command := range commands {
		usage += fmt.Sprintf("  %-8s %s\n", command.name, command.summary)
	}
	_, _ = fmt.Fprintln(to, usage+"  version  print the version\n\n`quern COMMAND --help` lists a command's flags.")
}
