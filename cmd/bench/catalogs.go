package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// catalog is one server's tools, as a JSON array.
type catalog struct {
	tools []byte
	count int
	// isFleeting forbids caching it.
	isFleeting bool
}

func catalogOf(tools []string) catalog {
	return catalog{tools: []byte("[" + strings.Join(tools, ",") + "]"), count: len(tools)}
}

// 50 services, 10 verbs and 20 nouns make 10,000 tools.
const toolsPerService = 200

var (
	services = strings.Fields(`accounts ads analytics archive assets auctions billing bookings campaigns catering
		claims compliance couriers customs dispatch energy events facilities fleet forecasts
		grants helpdesk hiring inventory leasing legal lending library licensing logistics
		loyalty maintenance marketing membership parking payroll pharmacy pricing printing procurement
		recycling research returns security storefront surveys telemetry training travel warehouse`)
	readVerbs = strings.Fields("list get count export validate")
	verbs     = append(strings.Fields("create update delete approve assign"), readVerbs...)
	nouns     = strings.Fields(`invoice customer order shipment contract employee report budget vendor ticket
		schedule document payment location project message device policy review subscription`)
)

// parameters are those of which a generated tool has some.
var parameters = []string{
	`"region":{"type":"string","enum":["eu","us","apac"]}`,
	`"limit":{"type":"integer","minimum":1,"maximum":200,"default":50,"description":"How many to return at most."}`,
	`"cursor":{"type":"string","description":"The \"next\" value of an earlier answer."}`,
	`"since":{"type":"string","format":"date-time","description":"Only those changed after this moment — in UTC."}`,
	`"fields":{"type":"array","items":{"type":"string"},"description":"The fields to return.\nBy default, all."}`,
	`"dryRun":{"type":"boolean","default":false}`,
	`"owner":{"anyOf":[{"type":"string"},{"type":"null"}],"description":"An email address, such as zoë@example.com."}`,
	`"filter":{"type":"object","additionalProperties":false,"properties":{"labels":{"type":"array","items":{"type":"string"}},` +
		`"range":{"type":"object","properties":{"from":{"type":"number"},"to":{"type":"number"}},"required":["from"]}}}`,
}

// generatedTool names the nth.
func generatedTool(n int) (service, verb, noun string) {
	return services[n/toolsPerService], verbs[n/len(nouns)%len(verbs)], nouns[n%len(nouns)]
}

// flatCatalog is the id of one with the first generated tools, named for their services.
func flatCatalog(tools int) string { return fmt.Sprint("tools-", tools) }

// generatedCatalogs has one for each service, the flat ones and a deployment's.
func generatedCatalogs() map[string]catalog {
	catalogs, tools := map[string]catalog{}, generatedTools(len(services)*toolsPerService, false)
	for i, service := range services {
		catalogs[service] = catalogOf(tools[i*toolsPerService:][:toolsPerService])
	}
	for _, count := range []int{tools100.n, tools1k.n} {
		catalogs[flatCatalog(count)] = catalogOf(generatedTools(count, true))
	}
	addRecordCatalogs(catalogs)
	return catalogs
}

func generatedTools(count int, flat bool) []string {
	tools, w := make([]string, count), newWriter()
	for n := range tools {
		service, verb, noun := generatedTool(n)
		properties := fmt.Sprintf(`"%[1]sId":{"type":"string","description":"The id of the %[1]s."}`, noun)
		for _, parameter := range parameters {
			if w.IntN(2) == 0 {
				properties += "," + parameter
			}
		}
		description := fmt.Sprintf("%s%s %s records in the %s service. Changes made in the last minute may be missing.", strings.ToUpper(verb[:1]), verb[1:], noun, service)
		name := verb + "_" + noun
		if flat {
			name = service + "_" + name
		}
		tools[n] = tool(name, description, slices.Contains(readVerbs, verb), properties, noun+"Id")
	}
	return tools
}

var connectorID = regexp.MustCompile(`^[a-z0-9_-]+$`)

// readCatalogs reads each <id>.json of a folder as a tools/list result.
func readCatalogs(folder string) (map[string]catalog, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	catalogs := map[string]catalog{}
	for _, entry := range entries {
		id, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok {
			continue
		}
		if !connectorID.MatchString(id) {
			return nil, fmt.Errorf("%s: a connector id must match %s", entry.Name(), connectorID)
		}
		if catalogs[id], err = readCatalog(filepath.Join(folder, entry.Name())); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	if len(catalogs) == 0 {
		return nil, fmt.Errorf("%s holds no <id>.json", folder)
	}
	return catalogs, nil
}

func readCatalog(path string) (catalog, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return catalog{}, err
	}
	var listing struct{ Tools []json.RawMessage }
	if err := json.Unmarshal(data, &listing); err != nil {
		return catalog{}, err
	}
	if listing.Tools == nil {
		return catalog{}, fmt.Errorf("no %q array", "tools")
	}
	tools := make([]string, len(listing.Tools))
	for i, tool := range listing.Tools {
		var compact bytes.Buffer
		_ = json.Compact(&compact, tool) // it has been parsed
		tools[i] = compact.String()
	}
	return catalogOf(tools), nil
}
