package soak

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
)

const (
	mebibyte      = 1 << 20
	writeAheadLog = "largest WAL MiB"
	// mostWriteAheadMiB is twice the size at which SQLite is told to fold one in.
	mostWriteAheadMiB = 32
	// mostOfAKind is under one goroutine for each caller in each of the fewest rounds.
	mostOfAKind = callers*fewestRounds - 1
)

// allowances say how far each measure may end above its early peak. Pools grow
// with the most that ever ran at once, which differs from round to round. One
// thing lost by each caller in each round is soon past them.
var allowances = []struct {
	measure string
	rise    float64
}{
	{"goroutines", math.Inf(1)}, // wantFewGoroutines judges them
	{"descriptors", 24}, {"children", 2},
	{"heap goal MiB", 24}, {"resident MiB", 64}, {writeAheadLog, mostWriteAheadMiB},
}

// reading is what the gateway holds, by measure.
type reading map[string]float64

func (r reading) String() string {
	var parts []string
	for _, a := range allowances {
		parts = append(parts, fmt.Sprintf("%s %.0f", a.measure, r[a.measure]))
	}
	return strings.Join(parts, ", ")
}

func (r reading) raiseTo(other reading) {
	for measure, value := range other {
		r[measure] = max(r[measure], value)
	}
}

func (r reading) risenFrom(early reading) (measures []string) {
	for _, a := range allowances {
		if r[a.measure] > early[a.measure]+a.rise {
			measures = append(measures, a.measure)
		}
	}
	return measures
}

func (s *soak) metrics() map[string]float64 { return s.Client("/metrics", s.owner.Token).Metrics() }

// total adds up a metric's series.
func (s *soak) total(name string) (sum float64) {
	for series, value := range s.metrics() {
		if metric, _, _ := strings.Cut(series, "{"); metric == name {
			sum += value
		}
	}
	return sum
}

func (s *soak) read() reading {
	children := float64(childrenOf(strconv.Itoa(s.Process().Pid)))
	metrics := s.metrics()
	r := reading{
		"goroutines":    metrics["go_goroutines"],
		"heap goal MiB": metrics["go_memstats_next_gc_bytes"] / mebibyte,
		"resident MiB":  metrics["process_resident_memory_bytes"] / mebibyte,
		"descriptors":   metrics["process_open_fds"],            // which only the gateway itself may list
		"children":      children - s.total("connecta_workers"), // which come and go with the programs
	}
	for _, file := range glob(s.Data, "*-wal") {
		if info, err := os.Stat(file); err == nil {
			r[writeAheadLog] = max(r[writeAheadLog], float64(info.Size())/mebibyte)
		}
	}
	for _, a := range allowances {
		if r[a.measure] == 0 && (a.measure != writeAheadLog || s.Database == "") {
			s.t.Fatalf("there is no reading of %s", a.measure)
		}
	}
	return r
}

func (s *soak) wantSmallWriteAheadLogs(r reading) {
	if r[writeAheadLog] > mostWriteAheadMiB {
		s.t.Errorf("a write-ahead log has %.0f MiB", r[writeAheadLog])
	}
}

var creator = regexp.MustCompile(`(?m)^created by (\S+)`)

// wantFewGoroutines ends the gateway to count its goroutines by what started them.
// Their total says little in a short run: fasthttp keeps one asleep for up to 90 s
// after a reload has closed its connection.
func (s *soak) wantFewGoroutines() {
	if err := s.Process().Signal(syscall.SIGQUIT); err != nil {
		s.t.Fatal(err)
	}
	s.Wait()
	counts, total := map[string]int{}, 0
	for _, match := range creator.FindAllStringSubmatch(s.Log(), -1) {
		if !strings.HasPrefix(match[1], "runtime.") && !strings.Contains(match[1], "valyala/fasthttp") {
			counts[match[1]]++
			total++
		}
	}
	for function, count := range counts {
		if count > mostOfAKind {
			s.t.Errorf("%d goroutines of %s are left", count, function)
		}
	}
	if s.t.Logf("%d goroutines are not fasthttp's or the runtime's", total); total == 0 {
		s.t.Error("the gateway listed no goroutines")
	}
}

var parent = regexp.MustCompile(`PPid:\s+(\d+)`)

// childrenOf counts zombies too.
func childrenOf(pid string) (count int) {
	for _, file := range glob("/proc", "[0-9]*", "status") {
		status, _ := os.ReadFile(file) // the process may have ended
		if match := parent.FindSubmatch(status); match != nil && string(match[1]) == pid {
			count++
		}
	}
	return count
}

func glob(path ...string) []string {
	matches, _ := filepath.Glob(filepath.Join(path...)) // the patterns are well formed
	return matches
}
