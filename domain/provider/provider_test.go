package provider_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/apidoc"
	"github.com/connecta/connecta/domain/hatch"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/provider"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/fixtures/rig"
)

// described is a provider over its real description.
type described struct {
	*provider.Provider
	index *apidoc.Index
	api   *hatch.API
}

var loaded = map[string]*described{}

func load(t *testing.T, name string) *described {
	t.Helper()
	if d := loaded[name]; d != nil {
		return d
	}
	d := &described{Provider: provider.Named(name)}
	content, err := os.ReadFile(rig.Description(t, name))
	if err == nil {
		d.index, err = apidoc.Read(content)
	}
	if err == nil {
		config := hatch.Config{ID: name, Rules: &d.Hatch, EncodedSlashes: d.EncodedSlashes}
		d.api, err = hatch.New(d.index, "r", config, keys.Derive(make([]byte, keys.Size)).Tokens)
	}
	if err != nil {
		t.Fatal(err)
	}
	loaded[name] = d
	return d
}

func eachDescribed(t *testing.T, test func(*testing.T, *described)) {
	for _, name := range provider.Names() {
		t.Run(name, func(t *testing.T) { test(t, load(t, name)) })
	}
}

// details returns every page of an operation's details.
func (d *described) details(t *testing.T, op *apidoc.Operation) (pages []rawjson.Value) {
	t.Helper()
	args := rawjson.Trusted(rawjson.Marshal(map[string]string{"method": op.Method, "path": op.Path}))
	for {
		answer, failure := d.api.Details(args, "")
		page, err := rawjson.Parse(answer)
		if failure != nil || err != nil || len(answer) > 32<<10 {
			t.Fatalf("the details of %s: %d bytes, %+v, %v", op.ID, len(answer), failure, err)
		}
		if pages = append(pages, page); !page.At("page", "hasMore").True() {
			return pages
		}
		args = args.With("cursor", page.At("page", "nextCursor").Raw)
	}
}

func TestEveryProviderIsComplete(t *testing.T) {
	verdicts := []settings.Verdict{settings.VerdictRead, settings.VerdictWrite, settings.VerdictDestructive, settings.VerdictRefuse}
	for _, name := range provider.Names() {
		p := provider.Named(name)
		if p.Title == "" || p.Hatch.Prefix == "" || p.Credential == nil && p.OAuth == nil || p.Guide.Summary == "" || p.MaxResponseBytes == 0 ||
			!strings.HasPrefix(p.BaseURL, "https://") || !strings.HasPrefix(p.Hatch.Source, "https://") {
			t.Errorf("%s lacks something: %+v", name, p)
		}
		for _, rule := range p.Hatch.Rules {
			if !slices.Contains(verdicts, rule.Verdict) && rule.Withheld == nil || rule.Verdict == settings.VerdictRefuse && rule.Reason == "" {
				t.Errorf("%s has a rule with no verdict or no reason: %+v", name, rule)
			}
		}
		guide, writes := p.GuideFor("", "Ask first."), strings.TrimSpace(p.Guide.Writes)
		if !strings.Contains(guide.Text(true), writes) || strings.Contains(guide.Text(false), writes) ||
			!strings.HasSuffix(guide.Text(false), "\nAsk first.") || strings.Contains(guide.Text(true), "<!--") {
			t.Errorf("the guide of %s:\n%s\nand without writes:\n%s", name, guide.Text(true), guide.Text(false))
		}
	}
	if provider.Named("../provider") != nil {
		t.Error("a path is a provider")
	}
}

func TestAllThatADataFileNamesIsInTheDescription(t *testing.T) {
	eachDescribed(t, func(t *testing.T, d *described) {
		has := func(what string, holds func(op apidoc.Operation) bool) {
			if !slices.ContainsFunc(d.index.Operations, holds) {
				t.Errorf("the description has no %s", what)
			}
		}
		parameters, hidden := slices.Clone(d.Hatch.Reserved), slices.Clone(d.Hatch.Withheld)
		for _, rule := range d.Hatch.Rules {
			for _, key := range rule.Match {
				has("operation "+key, func(op apidoc.Operation) bool { return hatch.Matches(key, &op) })
			}
			hidden = slices.Concat(hidden, rule.Withheld)
		}
		for _, paging := range d.Hatch.Paging {
			parameters = append(parameters, paging.Param)
		}
		for name := range d.Hatch.Pinned {
			parameters = append(parameters, name)
		}
		whole := string(d.index.Encode())
		for _, name := range parameters {
			if !strings.Contains(whole, `{"name":"`+name+`","in":`) {
				hidden = append(hidden, name) // it must then be a member of a body
			}
		}
		for _, path := range hidden {
			if !strings.Contains(whole, `"`+path[strings.LastIndexByte(path, '.')+1:]+`":{`) {
				t.Errorf("the description has no member %s", path)
			}
		}
		if _, failure := d.api.Prepare(hatch.Read, rawjson.Value{}.With("path", rawjson.Marshal(d.TestPath)), ""); failure != nil {
			t.Errorf("the test path: %s", failure.Message)
		}
	})
}

func TestGoogleSaysWhereItsAPIsAre(t *testing.T) {
	read := func(path string) rawjson.Value {
		content, _ := os.ReadFile(path)
		parsed, err := rawjson.Parse(content)
		if err != nil {
			t.Fatal(err)
		}
		return parsed
	}
	directory := read(rig.ModuleFile(t, rig.GoogleModule, "api-list.json")).Get("items").Children()
	for _, name := range []string{"gmail", "google-drive", "google-calendar"} {
		p, document := provider.Named(name), read(rig.Description(t, name))
		if base := strings.TrimSuffix(document.Get("baseUrl").Text(), "/"); base != p.BaseURL {
			t.Errorf("%s is at %s", name, base)
		}
		for scope := range strings.FieldsSeq(p.OAuth.Scope) {
			if !document.At("auth", "oauth2", "scopes", scope).Exists() {
				t.Errorf("%s has no scope %s", name, scope)
			}
		}
		listed := directory[slices.IndexFunc(directory, func(api rawjson.Value) bool { return api.Get("id").Is(document.Get("id").Text()) })]
		if source := listed.Get("discoveryRestUrl").Text(); source != p.Hatch.Source {
			t.Errorf("%s is described at %s", name, source)
		}
	}
}

func TestNoServedAnswerDeclaresASecret(t *testing.T) {
	secrets := []string{"token", "secret", "client_secret", "webhook_secret", "pem", "password", "pkcs12", "encoded_jit_config", "temp_clone_token", "jwt"}
	harmless := []string{"issuing"} // where a token is the id of a record
	eachDescribed(t, func(t *testing.T, d *described) {
		seen := map[string]bool{}
		for i := range d.index.Operations {
			op := &d.index.Operations[i]
			if seen[string(op.Response)] {
				continue
			}
			pages := d.details(t, op)
			if seen[string(op.Response)] = !pages[0].Get("refusal").Exists(); !seen[string(op.Response)] {
				continue
			}
			for _, field := range pages[len(pages)-1].At("response", "fields").Children() {
				if path := field.Text(); slices.Contains(secrets, path[strings.LastIndexByte(path, '.')+1:]) &&
					!slices.ContainsFunc(harmless, func(word string) bool { return strings.Contains(op.Path+path, word) }) {
					t.Errorf("%s answers with %s", op.ID, path)
				}
			}
		}
	})
}

func TestWhatGivesAccessIsWithheldWhereverItComes(t *testing.T) {
	for _, c := range []struct{ provider, path, answer string }{
		{"github", "/repos/o/r/hooks/1/deliveries/2", `{"request":{"headers":{"X-Hub-Signature":"SECRET"},"payload":"kept"}}`},
		{"github", "/orgs/o/copilot/metrics/reports/users-28-day/latest", `{"download_links":["SECRET"],"report_end_day":"kept"}`},
		{"stripe", "/v1/identity/verification_sessions", `{"data":[{"id":"kept","url":"SECRET"}]}`},
		{"stripe", "/v1/events", `{"data":[{"data":{"object":{"id":"kept","url":"SECRET"}}}]}`},
		{"stripe", "/v1/files/f", `{"url":"kept","links":{"data":[{"url":"SECRET"}]}}`},
		{"google-drive", "/files/f", `{"id":"kept","clientEncryptionDetails":{"decryptionMetadata":{"wrappedKey":"SECRET"}}}`},
	} {
		request, failure := load(t, c.provider).api.Prepare(hatch.Read, rawjson.Value{}.With("path", rawjson.Marshal(c.path)), "")
		if failure != nil {
			t.Fatalf("%s: %s", c.path, failure.Message)
		}
		before, data, after := request.Result(hatch.Answer{Status: 200, Data: rawjson.Trusted([]byte(c.answer))})
		got := string(slices.Concat(before, data.Raw, after))
		if strings.Contains(got, "SECRET") || !strings.Contains(got, "kept") {
			t.Errorf("%s answers %s", c.path, got)
		}
	}
}

func TestAGETThatStartsAJobIsAWrite(t *testing.T) {
	d, starts := load(t, "github"), regexp.MustCompile(`^(Triggers|Creates|Generates|Starts) `)
	found := 0
	for i := range d.index.Operations {
		if op := &d.index.Operations[i]; op.Method == apidoc.Get && starts.MatchString(op.Description) {
			if found++; d.details(t, op)[0].Get("verdict").Is("read") {
				t.Errorf("%s is a read", op.ID)
			}
		}
	}
	if found == 0 {
		t.Error("the description has no such operation")
	}
}

func TestEverydayTasksFindTheirOperation(t *testing.T) {
	// The floors are what was measured, so that a change which loses a task shows.
	for file, floor := range map[string]int{"tasks-tuning.tsv": 40, "tasks-held-out.tsv": 37} {
		content, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		var total, first, found int
		for line := range strings.Lines(string(content)) {
			if strings.HasPrefix(line, "#") {
				continue
			}
			task := strings.Split(strings.TrimSpace(line), "\t")
			answer, _ := load(t, task[0]).api.Search(rawjson.Trusted(rawjson.Marshal(map[string]any{"query": task[1], "limit": 3})), "")
			var ids []string
			for _, op := range rawjson.Trusted(answer).Get("operations").Children() {
				ids = append(ids, op.Get("operationId").Text())
			}
			total++
			switch slices.IndexFunc(ids, func(id string) bool { return slices.Contains(strings.Fields(task[2]), id) }) {
			case -1:
				t.Logf("%s: %q finds %v", task[0], task[1], ids)
			case 0:
				first++
				fallthrough
			default:
				found++
			}
		}
		t.Logf("%s: of %d tasks, %d have their operation first and %d in the first three", file, total, first, found)
		if found < floor {
			t.Errorf("%s: %d found, and there were %d", file, found, floor)
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	for _, name := range provider.Names() {
		b.Run(name, func(b *testing.B) {
			content, _ := os.ReadFile(rig.Description(b, name))
			for b.Loop() {
				if _, err := apidoc.Read(content); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
