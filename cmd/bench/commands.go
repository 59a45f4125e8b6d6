package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/connecta/connecta/fixtures/traffic"
)

// commandsCase times each command that `bench history` does not.
const commandsCase = "commands"

// commandCase is a command line, in which $NEW is a folder that starts empty,
// and $LAST is what the pattern of the command before it captured.
type commandCase struct {
	line, stdin string
	// want is a pattern that its output must match.
	want string
	// serves says that it runs until it is interrupted, which it is once it has printed that.
	serves bool
}

// commandCases run in order, beside the deployment's gateway.
var commandCases = []commandCase{
	{line: "version", want: `^connecta`},
	{line: "help", want: `Available Commands`},
	{line: "completion bash", want: `bash completion`},
	{line: "init --from $NEW/mcp.json --config $NEW/new.yaml", want: `new\.yaml`},
	{line: "check", want: `\d+ connectors`},
	{line: "check --against-history", want: `\S`},
	{line: "reload", want: `(?i)reloaded`},
	{line: "doctor", want: `doctor passed`},
	{line: "stdio", want: `hello`, stdin: `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"call_tool",` +
		`"arguments":{"address":"bench.echo","args":{"text":"hello"}},` + modernMeta + "}}\n"},
	{line: "login " + maintainer, want: `/signin/`},
	{line: "credential set " + keyedConnector, want: `Saved`, stdin: downstreamSecret},
	{line: "tools " + keyedConnector, want: `drifting`},
	{line: "tools", want: `service-014\.tool_12`},
	{line: "catalog diff " + keyedConnector, want: `approve ` + keyedConnector + ` (\S+)`},
	{line: "catalog approve " + keyedConnector + " $LAST", want: `(?i)approved`},
	{line: "credential clear " + keyedConnector, want: `Cleared`},
	{line: "token list", want: `agent-4`},
	{line: "token issue agent-0", want: `cta_`},
	{line: "token rotate agent-0", want: `cta_`},
	{line: "token revoke agent-0", want: `agent-0`},
	{line: "person revoke person-002", want: `person-002`},
	{line: "audit catalog --tools", want: `tool_12`},
	{line: "projections status", want: `activity`},
	{line: "log seal", want: `"stream"`},
	{line: "log import $NEW/log.jsonl --data $NEW/imported", want: `events`},
	{line: "backup $NEW/backup --with-key", want: `Backed up`},
	{line: "restore $NEW/backup --data $NEW/restored", want: `Restored`},
	{line: "serve --data $NEW/backup --listen " + anyPort, want: mcpURL.String(), serves: true},
	{line: "demo --data $NEW/demo --listen " + anyPort, want: mcpURL.String(), serves: true},
}

// commandRow has a command's figures on the usual deployment, and on the large one.
type commandRow struct {
	Command string     `json:"command"`
	Ms      [2]float64 `json:"ms"`
	PeakMiB [2]float64 `json:"peakMiB"`
	judgement
}

func (s *suite) measureCommands(ctx context.Context) ([]commandRow, error) {
	rows := make([]commandRow, len(commandCases))
	for size, of := range []traffic.Deployment{traffic.Usual, traffic.Large} {
		runs, problems, err := s.runCommands(ctx, of)
		if err != nil {
			return nil, err
		}
		for i, c := range commandCases {
			row := &rows[i]
			row.Command, row.judgement = c.name(), cmp.Or(row.judgement, judge(0, target{}, problems[i]))
			row.Ms[size] = median(runs[i], func(r commandRun) float64 { return milliseconds(r.took) })
			row.PeakMiB[size] = median(runs[i], func(r commandRun) float64 { return r.peakMiB })
		}
	}
	return rows, nil
}

var operands = regexp.MustCompile(` (--from|--data|\$|\S+-\d).*`)

func (c commandCase) name() string {
	return strings.ReplaceAll(operands.ReplaceAllString(c.line, ""), keyedConnector, "ID")
}

// runCommands returns each command's runs, and why any failed.
func (s *suite) runCommands(ctx context.Context, size traffic.Deployment) (runs [][]commandRun, problems []error, err error) {
	d, err := s.deploymentOf(ctx, size)
	if err != nil {
		return nil, nil, err
	}
	g, err := d.listed(ctx, d.data)
	defer g.close()
	if err != nil {
		return nil, nil, err
	}
	runs, problems = make([][]commandRun, len(commandCases)), make([]error, len(commandCases))
	scratch := filepath.Join(s.folder, "new")
	for range s.rounds {
		if err := d.writeInputs(ctx, scratch); err != nil {
			return nil, nil, err
		}
		variables := map[string]string{"NEW": scratch}
		for i, c := range commandCases {
			run, err := d.timeCase(ctx, c, variables)
			runs[i], problems[i] = append(runs[i], run), cmp.Or(problems[i], err)
		}
	}
	return runs, problems, nil
}

// writeInputs leaves in a folder only an export of the log, and an MCP client's file with as many servers.
func (d *deployment) writeInputs(ctx context.Context, folder string) error {
	servers := object{}
	for i := range d.size.Connectors {
		servers[fmt.Sprint("Server ", i)] = object{"command": "npx", "args": []string{"-y", fmt.Sprint("server-", i)}, "env": object{"REGION": "eu"}}
	}
	export, err := d.output(ctx, d.site, "log", "export")
	return errors.Join(err, os.RemoveAll(folder), os.Mkdir(folder, 0o700),
		os.WriteFile(filepath.Join(folder, "log.jsonl"), []byte(export+"\n"), 0o600),
		writeJSON(filepath.Join(folder, "mcp.json"), object{"mcpServers": servers}))
}

func (d *deployment) timeCase(ctx context.Context, c commandCase, variables map[string]string) (commandRun, error) {
	args := strings.Fields(c.line)
	for i := range args {
		args[i] = os.Expand(args[i], func(name string) string { return variables[name] })
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	cmd, want := d.command(ctx, d.site, args...), regexp.MustCompile(c.want)
	out := &transcript{}
	if c.serves {
		out.until, out.then = want, func() { _ = cmd.Process.Signal(os.Interrupt) }
	}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.stdin), out, out
	run, err := timeCommand(ctx, cmd)
	found := want.FindSubmatch(out.text)
	if err != nil || found == nil {
		return run, errors.Join(err, fmt.Errorf("it printed %.300q", out.text))
	}
	variables["LAST"] = string(found[len(found)-1])
	return run, nil
}

// transcript keeps a command's output, and may act once when that matches a pattern.
type transcript struct {
	text  []byte
	until *regexp.Regexp
	then  func()
}

func (t *transcript) Write(p []byte) (int, error) {
	if t.text = append(t.text, p...); t.until != nil && t.until.Match(t.text) {
		t.until = nil
		t.then()
	}
	return len(p), nil
}
