package settings

// Hatch is an HTTP API that is served from its description, through four
// generic tools.
type Hatch struct {
	// Source is the description's absolute path or URL.
	Source string `yaml:"source"`
	// Prefix starts the tools' names: the provider's, or else the connector's id.
	Prefix string `yaml:"prefix"`

	// Operations are the operator's verdicts. A key is an operation id or
	// "METHOD /path", in which * stands for any text.
	Operations map[string]Verdict `yaml:"-"`
	// Rules are a provider's verdicts. The first that matches counts.
	Rules []OperationRule `yaml:"rules"`

	// Paging lists the ways in which the API pages. The first whose parameter an
	// operation declares is that operation's.
	Paging []Paging `yaml:"paging"`
	// Withheld values are removed from every answer. Each is a member's name,
	// or a dot path that ends in one, at any depth.
	Withheld []string `yaml:"withheld"`
	// IdempotencyHeader carries the key of each POST write.
	IdempotencyHeader string `yaml:"idempotencyHeader"`
	// VersionHeader carries the version that the description states.
	VersionHeader string `yaml:"versionHeader"`
	// Reserved names query parameters and members of a body that no caller may set.
	Reserved []string `yaml:"reserved"`
	// Pinned gives path parameters the only value that they may have.
	Pinned map[string]string `yaml:"pinned"`
	// Synonyms are groups of lowercase words that mean the same in this API.
	Synonyms [][]string `yaml:"searchSynonyms"`
}

// Verdict says which tool, if any, serves an operation.
type Verdict string

// The verdicts. A destructive operation is a write that says so in its details.
const (
	VerdictRead        Verdict = "read"
	VerdictWrite       Verdict = "write"
	VerdictDestructive Verdict = "destructive"
	VerdictRefuse      Verdict = "refuse"
)

// OperationRule is a provider's verdict on some operations.
type OperationRule struct {
	// Match holds keys like those of Hatch.Operations.
	Match   []string `yaml:"match"`
	Verdict Verdict  `yaml:"verdict"`
	Reason  string   `yaml:"reason"`
	// Withheld adds to Hatch.Withheld for these operations. Such a rule needs no verdict.
	Withheld []string `yaml:"withheld"`
	// Final puts the verdict beyond the operator's.
	Final bool `yaml:"final"`
}

// Paging is one way to ask for the next page. Exactly one of Next, LastItem,
// Link and Count is set. All but Param and Count are dot paths into an answer.
type Paging struct {
	// Param is the query parameter, or member of the body, that picks a page.
	Param string `yaml:"param"`
	// Next is where the answer gives Param's next value.
	Next string `yaml:"next"`
	// LastItem is where the list's last item gives it.
	LastItem string `yaml:"lastItem"`
	// Link takes it from the Link header's next URL.
	Link bool `yaml:"link"`
	// Count is "pages" when Param numbers pages from 1, and "items" when it is an offset.
	Count string `yaml:"count"`

	// Items is the list, if the answer is not one. More is a boolean, and Total an exact count.
	Items string `yaml:"items"`
	More  string `yaml:"more"`
	Total string `yaml:"total"`
}

// HatchTool is one of a hatch's four tools.
type HatchTool string

// The tools of a hatch.
const (
	HatchSearch  HatchTool = "search"
	HatchDetails HatchTool = "details"
	HatchRead    HatchTool = "read"
	HatchWrite   HatchTool = "write"
)

// Name is the tool's name under a connector's rules.
func (t HatchTool) Name(rules *Hatch) string { return rules.Prefix + "_api_" + string(t) }
