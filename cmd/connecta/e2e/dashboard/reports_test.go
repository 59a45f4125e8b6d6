package dashboard

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/rig"
	"github.com/connecta/connecta/fixtures/traffic"
)

// These are benchmarks so that they run only when asked for. Each plays once.

var screenshots = flag.String("screenshots", filepath.Join(rig.Root(), ".build", "screenshots"), "the folder that BenchmarkScreenshots fills")

func BenchmarkScreenshots(b *testing.B) {
	rig.Chromium(b)
	subjects := facts{"connector": "crm", "keyed": "billing", "held": "wiki", "child": "ci", "pool": "support"}
	g := rig.StartDemo(b)
	rig.Eventually(b, "the wiki has changed its tools", func() bool { return strings.Contains(g.Log(), "pinTools holds") })
	for b.Loop() {
		play(b, g, "screenshots", facts{"folder": *screenshots, "subjects": subjects}, nil)
	}
}

// reporting offers the step by which a scenario gives a figure and its unit.
func reporting(b *testing.B, offered steps) steps {
	offered["report"] = action(func(args ...string) {
		b.ReportMetric(0, "ns/op")
		var figure float64
		if _, err := fmt.Sscan(args[0], &figure); err != nil {
			b.Fatal(err)
		}
		b.ReportMetric(figure, args[1])
	})
	return offered
}

// The target is a second a page.
func BenchmarkPagesOfALargeDeployment(b *testing.B) {
	rig.Chromium(b)
	g := rig.StartLarge(b)
	maintainer := g.Client("/mcp", traffic.Token("person-000"))
	for i := range traffic.Large.Tools {
		maintainer.Write(fmt.Sprintf("service-%03d.tool_%d", i%traffic.Large.Connectors, i%13), `{}`)
	}
	const service = "service-007"
	subjects := facts{"connector": service, "keyed": service, "held": service, "child": service, "pool": "team-01"}
	for b.Loop() {
		play(b, g, "page-times", facts{"subjects": subjects}, reporting(b, steps{}))
	}
}

func BenchmarkActivityAtAThousandCallsASecond(b *testing.B) {
	const rate, callers, length = 1000, 16, 10 * time.Second
	g := newTeam(b).start()
	mia := g.client("mia", "/mcp")
	load := func(...string) any {
		var (
			made    atomic.Int64
			calling sync.WaitGroup
		)
		start := time.Now()
		for range callers {
			calling.Go(func() {
				for time.Since(start) < length {
					time.Sleep(time.Until(start.Add(time.Duration(made.Add(1)) * time.Second / rate)))
					mia.Read("plain.echo", `{}`)
				}
			})
		}
		calling.Wait()
		return made.Load()
	}
	for b.Loop() {
		g.play("frame-times", nil, reporting(b, steps{"load": load}))
	}
}
