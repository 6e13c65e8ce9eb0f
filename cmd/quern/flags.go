package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
)

// errReported ends the program with a failure that has already been shown.
var errReported = errors.New("already reported")

// newFlags returns a subcommand's flags, whose help starts with the usage line and the summary.
func newFlags(usage, summary string) *flag.FlagSet {
	flags := flag.NewFlagSet(usage, flag.ContinueOnError)
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: quern %s\n\n%s\n\n", usage, summary)
		flags.PrintDefaults()
	}
	return flags
}

// parseFlags takes flags before and after the other arguments, which it returns.
func parseFlags(flags *flag.FlagSet, args []string) (positional []string, err error) {
	for {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return nil, err
		} else if err != nil {
			return nil, errReported
		}
		rest := flags.Args()
		if taken := len(args) - len(rest); len(rest) == 0 || taken > 0 && args[taken-1] == "--" {
			return append(positional, rest...), nil
		}
		positional, args = append(positional, rest[0]), rest[1:]
	}
}

// parseOnlyFlags is parseFlags for a subcommand that takes no other arguments.
func parseOnlyFlags(flags *flag.FlagSet, args []string) error {
	positional, err := parseFlags(flags, args)
	if len(positional) > 0 {
		return fmt.Errorf("unexpected argument %q; usage: quern %s", positional[0], flags.Name())
	}
	return err
}

func dataDirFlag(flags *flag.FlagSet) *string {
	return flags.String("data-dir", defaultDataDir(), "the `directory` of Quern's own data")
}
