// Command connecta puts many MCP servers behind one MCP endpoint.
//
// This package only wires the parts together.
package main

import (
	"context"
	"os"
	"runtime/debug"
	"sync"

	"github.com/connecta/connecta/adapters/cli"
	"github.com/connecta/connecta/adapters/sandbox"
	"github.com/connecta/connecta/fixtures/demo"
)

func main() {
	keepPrivate()
	sandbox.RunIfWorker()
	root := cli.New(app())
	if err := root.ExecuteContext(context.Background()); err != nil {
		cli.PrintError(root, err)
		os.Exit(1)
	}
}

func app() cli.App {
	return cli.App{
		Version: version(), Open: openGateway, OpenHistory: openHistory, OpenAdmin: openAdmin, Confinement: confinement,
		UseLog: useLog, CopyStore: copyStore, MarkRestored: markRestored,
		Demo: cli.Demo{Config: demo.Config, Serve: demo.Serve, Trickle: demo.Trickle},
	}
}

// version is the module's, which the Go toolchain takes from the tag or commit.
var version = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
})

func confinement() string {
	workers := sandbox.New(sandbox.Options{})
	defer workers.Close()
	return workers.Confinement()
}
