package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// The verdicts.
const (
	metAim = "met the aim"
	met    = "met"
	missed = "missed"
	failed = "failed"
)

type report struct {
	Conditions string       `json:"conditions"`
	Calls      []callRow    `json:"calls,omitempty"`
	Commands   []commandRow `json:"commands,omitempty"`
	Start      []startRow   `json:"start,omitempty"`
}

type callRow struct {
	Case         string `json:"case"`
	about, group string
	// Growth is the cost over that of the case's smaller twin, whose job is smaller by Scale.
	Growth  float64 `json:"growth,omitempty"`
	Scale   float64 `json:"scale,omitempty"`
	Callers int     `json:"callers"`
	figures
	PeakMiB float64 `json:"peakMiB"`
	// Ratio is the CPU per call over that of the subject named Against.
	Ratio   float64   `json:"ratio,omitempty"`
	Against string    `json:"against,omitempty"`
	Peers   []peerRow `json:"peers,omitempty"`
	judgement
}

type peerRow struct {
	Name string `json:"name"`
	figures
	Ratio   float64 `json:"ratio,omitempty"`
	Problem string  `json:"problem,omitempty"`
}

type startRow struct {
	Measure string  `json:"measure"`
	Value   float64 `json:"value"`
	judgement
}

type judgement struct {
	Target  target `json:"target,omitzero"`
	Verdict string `json:"verdict,omitempty"`
	Problem string `json:"problem,omitempty"`
}

// judge gives no verdict on a value that has no target, or is zero for unknown.
func judge(value float64, goal target, problem error) judgement {
	j := judgement{Target: goal}
	switch {
	case problem != nil:
		j.Verdict, j.Problem = failed, problem.Error()
	case goal == target{} || value == 0:
	case value <= goal.Aim:
		j.Verdict = metAim
	case value <= goal.Must:
		j.Verdict = met
	default:
		j.Verdict = missed
	}
	return j
}

// over is zero if either figure is unknown.
func over(value, base float64) float64 {
	if base == 0 {
		return 0
	}
	return value / base
}

func (r *report) add(c benchCase, measured contest) {
	ours, yardstick := measured.ours, cmp.Or(measured.yardstick, &subject{})
	base := yardstick.medians().CPU
	row := callRow{
		Case: c.name, about: c.about, group: c.group, Scale: c.scale,
		Callers: c.callers, figures: ours.medians(), PeakMiB: ours.used.peakMiB, Against: yardstick.name,
	}
	row.Ratio = over(row.CPU, base)
	row.judgement = judge(row.Ratio, c.target, errors.Join(ours.problem(), yardstick.problem()))
	for _, p := range measured.peers {
		theirs := p.medians()
		row.Peers = append(row.Peers, peerRow{p.name, theirs, over(theirs.CPU, base), judge(0, target{}, p.problem()).Problem})
	}
	for _, earlier := range r.Calls {
		if earlier.Case == c.smaller {
			row.Growth = over(row.CPU, earlier.CPU)
		}
	}
	r.Calls = append(r.Calls, row)
}

// outcome is an error if anything but a peer failed or, with check, missed its target.
func (r report) outcome(check bool) error {
	var problems []error
	note := func(name string, j judgement) {
		if j.Verdict == failed || check && j.Verdict == missed {
			problems = append(problems, fmt.Errorf("%s: %s", name, j.Verdict))
		}
	}
	for _, row := range r.Calls {
		note(row.Case, row.judgement)
	}
	for _, row := range r.Commands {
		note(row.Command, row.judgement)
	}
	for _, row := range r.Start {
		note(row.Measure, row.judgement)
	}
	return errors.Join(problems...)
}

func (r report) markdown() string {
	var calls, commands, start [][]string
	for i, row := range r.Calls {
		if i == 0 || row.group != r.Calls[i-1].group {
			calls = append(calls, []string{"**" + row.group + "**"})
		}
		calls = append(calls, row.cells())
	}
	for _, row := range r.Commands {
		commands = append(commands, []string{
			strings.TrimSpace("`" + row.Command + "` " + row.brief("")), figure(row.Ms[0]), figure(row.PeakMiB[0]), figure(row.Ms[1]), figure(row.PeakMiB[1]),
			growth(over(row.Ms[1], row.Ms[0]), 10),
		})
	}
	for _, row := range r.Start {
		start = append(start, []string{row.Measure, figure(row.Value), row.brief("%g")})
	}
	return r.Conditions + "\n" +
		table([]string{"Case", "What", "Callers", "CPU µs", "Per second", "p99 ms", "Peak MiB", "Growth", "connecta", "Peer", "Target"}, calls) +
		table([]string{"Command", "Usual, ms", "Peak MiB", "Large, ms", "Peak MiB", "Growth"}, commands) +
		table([]string{"Measure", "connecta", "Target"}, start)
}

func (row callRow) cells() []string {
	ratio := times(row.Ratio)
	if ratio != "" && row.Against != relayName {
		ratio += " its own"
	}
	var peers []string
	for _, p := range row.Peers {
		if p.Problem != "" {
			peers = append(peers, "fails")
		} else {
			peers = append(peers, times(p.Ratio))
		}
	}
	return []string{
		"`" + row.Case + "`", row.about, fmt.Sprint(row.Callers), figure(row.CPU), figure(row.PerSecond), figure(row.P99), figure(row.PeakMiB),
		growth(row.Growth, row.Scale), ratio, strings.Join(peers, ", "), row.brief("%g×"),
	}
}

// growth is bold if the cost grew faster than the job, by more than the tenth that two runs may differ.
func growth(factor, scale float64) string {
	if factor == 0 {
		return ""
	}
	text := fmt.Sprintf("%.1f× for %g×", factor, scale)
	if factor > 1.1*scale {
		return "**" + text + "**"
	}
	return text
}

// brief is the target, and the verdict if it is bad.
func (j judgement) brief(format string) string {
	switch goal := number(format, j.Target.Must); j.Verdict {
	case failed:
		return "**failed:** " + j.Problem
	case missed:
		return goal + ", **missed**"
	default:
		return goal
	}
}

var english = message.NewPrinter(language.English)

// figure has no more digits than a round can tell.
func figure(value float64) string {
	switch {
	case value < 10:
		return number("%.1f", value)
	case value < 1000:
		return number("%.0f", value)
	}
	unit := math.Pow10(int(math.Log10(value)) - 2)
	return english.Sprintf("%.0f", math.Round(value/unit)*unit)
}

func times(ratio float64) string {
	if ratio >= 10 {
		return figure(ratio) + "×"
	}
	return number("%.2f×", ratio)
}

func (j judgement) cells(format string) []string {
	return []string{number(format, j.Target.Must), number(format, j.Target.Aim), strings.TrimSuffix(j.Verdict+": "+j.Problem, ": ")}
}

// number leaves an unknown figure blank.
func number(format string, value float64) string {
	if value == 0 {
		return ""
	}
	return fmt.Sprintf(format, value)
}

var cellText = strings.NewReplacer("|", `\|`, "\n", " ", "\r", "")

// table is Markdown after a blank line, or nothing if there are no rows.
func table(heading []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	var text strings.Builder
	rule := strings.Fields(strings.Repeat("--- ", len(heading)))
	for _, row := range append([][]string{heading, rule}, rows...) {
		text.WriteString("\n|")
		for _, cell := range row {
			text.WriteString(" " + cellText.Replace(cell) + " |")
		}
	}
	return text.String() + "\n"
}

func show(out io.Writer, result interface{ markdown() string }, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(result)
	}
	_, err := io.WriteString(out, result.markdown())
	return err
}
