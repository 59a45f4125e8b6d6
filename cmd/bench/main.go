// Bench measures connecta from outside: its CPU per call as a multiple of a
// blind relay's, its start-up, its memory and the quality of its search.
//
// A case is a row in one of the cases_*.go files: a setup to start, connecta's
// work, and the same job for the relay and peers. Commands are in commands.go.
//
// The driver, the downstream and the subject share one machine, so compare the
// ratios of one run rather than calls per second. Only loopback is ever used.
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
)

const usage = `Usage:
  bench [flags]              measure the cost of each feature, route and command, start-up and memory
  bench search [flags] DIR   score search_tools on DIR's <id>.json catalogs and queries.jsonl, and size their listing
  bench history [flags]      measure queries, rebuild, export and calls on a store of many events
  bench nodes [flags]        measure one, two and three nodes on a PostgreSQL of its own
  bench downstream [flags]   run the downstream alone, to put a peer in front of it
  bench relay -to URL        run the blind relay alone

Data goes under TMPDIR. Put that on a real disk, or synced writes cost nothing.

Flags:
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	if len(args) > 0 {
		switch args[0] {
		case "search":
			return runSearch(ctx, args[1:], out)
		case "history":
			return runHistory(ctx, args[1:], out)
		case "nodes":
			return runNodes(ctx, args[1:], out)
		case "downstream":
			return runDownstream(ctx, args[1:], out)
		case "relay":
			return runRelay(ctx, args[1:], out)
		}
	}
	return runCases(ctx, args, out)
}

func newFlags() *flag.FlagSet {
	flags := flag.NewFlagSet("bench", flag.ExitOnError)
	flags.Usage = func() {
		fmt.Fprint(flags.Output(), usage)
		flags.PrintDefaults()
	}
	return flags
}

// parse reads the flags, which exactly `operands` arguments must follow.
func parse(flags *flag.FlagSet, args []string, operands int) error {
	if err := flags.Parse(args); err != nil {
		return err
	}
	if flags.NArg() != operands {
		flags.Usage()
		return errors.New("wrong number of arguments; flags come first")
	}
	return nil
}

// outputFlags adds the flags of the commands that start connecta and report on it.
func outputFlags(flags *flag.FlagSet) (binary *string, asJSON *bool) {
	return flags.String("connecta", "", "the `binary` to measure (default: build ./cmd/connecta)"),
		flags.Bool("json", false, "print JSON in place of Markdown")
}
