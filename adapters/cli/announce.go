package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/settings"
)

// announce tells whoever started the gateway that it serves, and where.
func announce(out io.Writer, origins Origins, config settings.Config) {
	var text strings.Builder
	line := func(label, value string) { fmt.Fprintf(&text, "%-14s%s\n", label, value) }
	line("MCP endpoint", origins.Listener+"/mcp")
	if config.PublicURL != "" {
		line("Public URL", config.PublicURL+"/mcp")
	}
	origin := cmp.Or(config.PublicURL, origins.Listener)
	for _, pool := range config.Pools {
		if strings.HasPrefix(pool.Members[0], access.AgentPrefix) {
			line("  agents", origin+"/agent/"+pool.Name)
		} else {
			line("  pool", origin+"/mcp/"+pool.Name)
		}
	}
	if origins.Local != origins.Listener {
		line("This machine", origins.Local+"/mcp")
	}
	line("Dashboard", origin+"/")
	line("Data", config.DataDir)
	header := ` --header "Authorization: Bearer YOUR_TOKEN"`
	if config.Open || len(config.Providers) > 0 {
		header = ""
	} else if usesOwnerToken(config) {
		tokenFile := datadir.Dir(config.DataDir).Path(datadir.OwnerTokenFile)
		line("Owner token", tokenFile)
		header = fmt.Sprintf(` --header "Authorization: Bearer $(cat %s)"`, shellQuote(tokenFile))
	}
	if isTerminal(out) {
		fmt.Fprintf(&text, "\nAdd it to Claude Code:\n  claude mcp add --transport http connecta %s/mcp%s\n", origin, header)
		fmt.Fprintf(&text, "Watch its calls:\n  connecta activity --follow --data %s\n\n", shellQuote(config.DataDir))
	}
	_, _ = io.WriteString(out, text.String())
	notifySystemd()
}

// notifySystemd ends the wait of `systemctl start`, as sd_notify(3) describes.
// If it fails, systemd says that no word came.
func notifySystemd() {
	if socket := os.Getenv("NOTIFY_SOCKET"); socket != "" {
		if conn, err := net.Dial("unixgram", socket); err == nil {
			_, _ = io.WriteString(conn, "READY=1")
			_ = conn.Close()
		}
	}
}

// usesOwnerToken is true without people, and for the demo, whose first person has that token.
func usesOwnerToken(config settings.Config) bool {
	owners, _ := datadir.Dir(config.DataDir).KeptOwnerToken() // one that cannot be read is nobody's
	return len(config.People) == 0 || config.People[0].Token == owners
}

// offerLogin prints a link for the owner, or the first maintainer with a bearer token.
func offerLogin(ctx context.Context, out io.Writer, gateway Gateway, origins Origins, config settings.Config) error {
	name := access.Owner
	if !access.NeedsOwner(config) {
		maintainer, found := bearerMaintainer(config)
		if name = maintainer.Name; !found {
			return nil
		}
	}
	link, err := gateway.LoginLink(ctx, cmp.Or(config.PublicURL, origins.Local), name)
	if err == nil {
		fmt.Fprintf(out, "Sign a browser in as %s:\n  %s\nThe link works once. For another:\n  connecta login --data %s\n\n",
			printable(name), link, shellQuote(config.DataDir))
	}
	return err
}

func bearerMaintainer(config settings.Config) (maintainer settings.Person, found bool) {
	for _, name := range config.Maintainers {
		if i := slices.IndexFunc(config.People, func(p settings.Person) bool { return p.Name == name }); i >= 0 {
			return config.People[i], true
		}
	}
	return maintainer, false
}

func shellQuote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
