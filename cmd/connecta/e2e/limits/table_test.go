package limits

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

// elsewhere names the folder and the test that try a figure with their own subject.
var elsewhere = map[string]string{
	"Tools in a native pool":                        "cmd/connecta/e2e/native TestAPoolListsAtMostAThousandTools",
	"A connector's calls at once, and in a window":  "cmd/connecta/e2e/admission TestAConnectorsLimitsHoldAcrossAReload",
	"Progress notifications that wait for a client": "adapters/mcpserver TestProgressPastTheBacklogIsDropped",
	"The sealed state of that input":                "domain/elicit TestASealedStateIsBounded",
	"The states that a server sent in its rounds":   "domain/elicit TestAStateIsBoundedAndMustHoldSomething",
	"New sign-ins that wait":                        "cmd/connecta/e2e/signin TestOnlySoManySignInsWait",
	"Scopes wanted for a connector's next consent":  "cmd/connecta/e2e/connect TestOnlySoManyScopesAreWanted",
	"Rounds of input":                               "cmd/connecta/e2e/input TestAFourthQuestionEndsTheCall",
	"A child's output that is kept":                 "adapters/downstream TestOnlyTheStartOfTheLastLinesIsKept",
	"A child's output that is kept #2":              "adapters/downstream TestOnlyTheStartOfTheLastLinesIsKept",
	"One skill":                                     "domain/skill TestACatalogIsHeldToItsLimitsAndFormat",
	"One skill #2":                                  "domain/skill TestACatalogIsHeldToItsLimitsAndFormat",
	"One skill #3":                                  "domain/skill TestACatalogIsHeldToItsLimitsAndFormat",
	"The URI of a skill's file":                     "domain/skill TestAURIIsBounded",
	"A client's signing keys":                       "adapters/authserver TestOnlyTheFirstSixteenKeysAreTried",
	"One server's skills":                           "domain/skill TestACatalogIsHeldToItsLimitsAndFormat",
	"One server's skills #2":                        "domain/skill TestACatalogIsHeldToItsLimitsAndFormat",
	"Delegated tokens kept for a connector":         "commands TestTheIdlestDelegatedTokenMakesRoom",
	"Nesting of a description's schema":             "domain/apidoc TestWhatLiesTooDeepInASchemaAcceptsAnything",
	"Runs that wait aside; one caller's runs":       "commands/admission TestOnlySoMuchWorkStepsAside",
	"Runs that wait aside; one caller's runs #2":    "commands/admission TestOnlySoMuchWorkStepsAside",
	"Memory of a run that steps aside":              "cmd/connecta/e2e/programs TestAFullQueueRefusesARunUnstarted",
	"A person's browser sessions; client grants":    "cmd/connecta/e2e/signin TestAPersonHasAtMostTwentySessions",
	"A person's browser sessions; client grants #2": "domain/person TestGrantsAreBounded",
	"Exchanges with sign-in providers at once":      "cmd/connecta/e2e/signin TestSixteenExchangesRunAtOnceAndLocalChecksGoOn",
	"New sign-ins at once; from one address":        "cmd/connecta/e2e/signin TestSixteenExchangesRunAtOnceAndLocalChecksGoOn",
	"New sign-ins at once; from one address #2":     "cmd/connecta/e2e/signin TestMadeUpCodesFromOneNetworkKeepNobodyElseOut",
	"A downstream authorization server's answer":    "adapters/netguard TestAnAnswerIsBoundedByDefault",
	"Frames a second":                               "adapters/live TestTheBudget",
	"Frames a second #2":                            "adapters/live TestTheBudget",
	"Frames that a feed is behind":                  "adapters/live TestAFeedThatIsTooFarBehindIsDropped",
	"Events that a feed resumes over":               "cmd/connecta/e2e/live TestAFeedResumesOverTenThousandEvents",
	"A message from a feed's client":                "cmd/connecta/e2e/live TestAFeedTakesNoMessages",
	"Scrapes of `/metrics` at once":                 "adapters/metrics TestOnlyFourScrapesRunAtOnce",
	"A caller's `tracestate`":                       "cmd/connecta/e2e/observe TestACallersContextIsJudged",
}

var (
	figurePattern = regexp.MustCompile(`(\d(?:,?\d)*(?:\.\d+)?)(?: ([KM]iB))?`)
	linkPattern   = regexp.MustCompile(`\[(.*?)\]\(.*?\)`)
	unitBytes     = map[string]float64{"": 1, "KiB": 1 << 10, "MiB": 1 << 20}
)

// figures returns the numbers in the table's second column. A row with none counts as one.
var figures = sync.OnceValues(func() (map[string]int, error) {
	text, err := os.ReadFile(filepath.Join(rig.Root(), "docs", "limits.md"))
	all := map[string]int{}
	for line := range strings.Lines(linkPattern.ReplaceAllString(string(text), "$1")) {
		cells := strings.Split(line, "|")
		if len(cells) < 3 || cells[2] == " " || cells[2] == " Value " || cells[2] == " --- " {
			continue
		}
		name := strings.TrimSpace(cells[1])
		if _, repeated := all[name]; repeated {
			return nil, fmt.Errorf("two rows are called %q", name)
		}
		all[name] = 0
		for i, match := range figurePattern.FindAllStringSubmatch(cells[2], -1) {
			number, _ := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
			all[strings.TrimSuffix(fmt.Sprint(name, " #", i+1), " #1")] = int(number * unitBytes[match[2]])
		}
	}
	return all, err
})

func documented(t *testing.T, name string) int {
	t.Helper()
	all, err := figures()
	if all[name] == 0 {
		t.Fatalf("docs/limits.md has no figure %q (%v)", name, err)
	}
	return all[name]
}

func testsIn(t *testing.T, folder string) string {
	files, _ := filepath.Glob(filepath.Join(rig.Root(), folder, "*_test.go"))
	var all []byte
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all = append(all, source...)
	}
	return string(all)
}

func TestEachFigureOfTheTableIsTried(t *testing.T) {
	t.Parallel()
	all, err := figures()
	if err != nil || len(all) == 0 {
		t.Fatalf("%d figures, %v", len(all), err)
	}
	own := testsIn(t, "cmd/connecta/e2e/limits")
	for name := range all {
		if tried := regexp.MustCompile(`(?m)^\s*"` + regexp.QuoteMeta(name) + `": +\{`); elsewhere[name] == "" && !tried.MatchString(own) {
			t.Errorf("nothing tries %q: add it to a test here, or name its test in elsewhere", name)
		}
	}
	for name, place := range elsewhere {
		folder, test, _ := strings.Cut(place, " ")
		if _, listed := all[name]; !listed || !strings.Contains(testsIn(t, folder), "\nfunc "+test+"(") {
			t.Errorf("the table has no %q, or there is no %s", name, place)
		}
	}
}
