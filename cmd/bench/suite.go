package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"
	"time"

	"github.com/connecta/connecta/fixtures/traffic"
)

const (
	maxRounds      = 99
	maxRoundLength = time.Minute
)

// suite runs cases against connecta, the relay and any peers.
type suite struct {
	*rig
	rounds           int
	length           time.Duration
	peers            []peer
	downstream       string // its URL
	secureDownstream string // that of one behind TLS
	relay            server
	deployments      map[traffic.Deployment]*deployment
	profiles         string // a folder, if they are wanted
}

func runCases(ctx context.Context, args []string, out io.Writer) error {
	s := &suite{deployments: map[traffic.Deployment]*deployment{}}
	flags := newFlags()
	binary, asJSON := outputFlags(flags)
	check := flags.Bool("check", false, "fail if a target is missed")
	patterns := flags.String("cases", "*", "comma-separated `names`, in which * matches anything:\n"+strings.Join(caseNames(), "\n"))
	flags.IntVar(&s.rounds, "rounds", 3, "rounds of each subject, of which the median is shown")
	flags.DurationVar(&s.length, "duration", 300*time.Millisecond, "the length of a round")
	flags.StringVar(&s.downstream, "downstream", "", "the `URL` of a running \"bench downstream\" (default: start one)")
	flags.StringVar(&s.profiles, "profile", "", "build connecta with a profiler, and save it and each case's CPU and allocation profiles in this `folder`")
	flags.Func("peer", "a running gateway to measure too, as `"+peerSyntax+"`; repeatable", func(text string) error {
		p, err := parsePeer(text)
		s.peers = append(s.peers, p)
		return err
	})
	if err := parse(flags, args, 0); err != nil {
		return err
	}
	chosen, err := selectCases(*patterns)
	if err = cmp.Or(err, s.validate()); err != nil {
		return err
	}
	if s.profiles != "" && *binary == "" {
		if *binary, err = buildProfiled(ctx, s.profiles); err != nil {
			return err
		}
	}
	if s.rig, err = newRig(ctx, *binary); err != nil {
		return err
	}
	defer s.close()
	result, err := s.run(ctx, chosen)
	if err != nil {
		return err
	}
	return errors.Join(show(out, result, *asJSON), result.outcome(*check))
}

func (s *suite) validate() error {
	switch {
	case runtime.GOOS != "linux":
		return errors.New(`measuring CPU and memory needs Linux's /proc; "bench search" runs anywhere`)
	case s.rounds < 1 || s.rounds > maxRounds || s.length <= 0 || s.length > maxRoundLength:
		return fmt.Errorf("-rounds is from 1 to %d, and -duration above zero and at most %s", maxRounds, maxRoundLength)
	}
	return nil
}

func (s *suite) run(ctx context.Context, chosen map[string]bool) (result report, err error) {
	if s.downstream == "" {
		downstream, err := s.start(ctx, s.self, "downstream")
		if err != nil {
			return result, err
		}
		s.downstream = downstream.url
	}
	// The relay refuses a downstream that is not on loopback, before connecta hears of it.
	if s.relay, err = s.start(ctx, s.self, "relay", "-to", s.downstream); err != nil {
		return result, err
	}
	secure, err := s.start(ctx, s.self, "downstream", "-tls", s.identity)
	if err != nil {
		return result, err
	}
	s.secureDownstream = secure.url
	result.Conditions = fmt.Sprintf("%s/%s, %d cores, %s. Medians of %d rounds of %s.",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), s.rounds, s.length)
	if chosen[startCase] {
		fmt.Fprintln(os.Stderr, startCase)
		result.Start = s.measureStart(ctx)
	}
	for _, c := range allCases() {
		if chosen[c.name] && ctx.Err() == nil {
			fmt.Fprintln(os.Stderr, c.name)
			result.add(c, s.measure(ctx, c))
		}
	}
	if chosen[commandsCase] && ctx.Err() == nil {
		fmt.Fprintln(os.Stderr, commandsCase)
		result.Commands, err = s.measureCommands(ctx)
	}
	return result, cmp.Or(ctx.Err(), err)
}
