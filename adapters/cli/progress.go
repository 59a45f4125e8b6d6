package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/commands"
)

// redrawInterval is also how long work goes on before it shows any progress.
const redrawInterval = 250 * time.Millisecond

// progress is one line that says how far long work has come.
type progress struct {
	out   io.Writer // nil unless it is a terminal
	label string
	next  time.Time
	width int // of the line that is showing
}

// newProgress returns a line on stderr. Pass on its report method, and call
// clear before printing anything else.
func newProgress(cmd *cobra.Command, label string) *progress {
	p := &progress{label: label, next: time.Now().Add(redrawInterval)}
	if out := cmd.ErrOrStderr(); isTerminal(out) {
		p.out = out
	}
	return p
}

// report shows done as a share of total, or by itself when total is zero.
func (p *progress) report(done, total int64) {
	if p.out == nil || time.Now().Before(p.next) {
		return
	}
	p.next = time.Now().Add(redrawInterval)
	line := fmt.Sprintf("%s: %d", p.label, done)
	if total > 0 {
		line = fmt.Sprintf("%s: %d%%", p.label, min(done, total)*100/total)
	}
	fmt.Fprintf(p.out, "\r%-*s", p.width, line)
	p.width = max(p.width, len(line))
}

func (p *progress) clear() {
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width, "")
		p.width = 0
	}
}

// long runs work that shows its progress, and that an interrupt ends in order.
func long(cmd *cobra.Command, label string, work func(context.Context, commands.Progress) error) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	shown := newProgress(cmd, label)
	defer shown.clear()
	return work(ctx, shown.report)
}

// interruptible returns a context that Ctrl+C or SIGTERM ends.
func interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
}
