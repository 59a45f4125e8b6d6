package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/adapters/operatorapi"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/domain/settings"
)

// inspect asks the running gateway. With none, it asks the servers through one
// of its own, on scratch data, so that looking leaves no trace in the log.
func (s *shell) inspect(cmd *cobra.Command, only string) (inspections []commands.Inspection, err error) {
	ctx, stop := interruptible(cmd)
	defer stop()
	running, err := s.control(ctx, http.MethodGet, operatorapi.ToolsPath+"?connector="+url.QueryEscape(only), &inspections)
	if running || err != nil {
		return inspections, err
	}
	file, err := s.load(cmd)
	if err != nil {
		return nil, err
	}
	file.Connectors = slices.DeleteFunc(file.Connectors, func(c settings.Connector) bool { return only != "" && c.ID != only })
	stored, err := s.readStored(ctx, &file.Config)
	if err != nil {
		return nil, err
	}
	if file.DataDir, err = os.MkdirTemp("", "connecta-tools-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(file.DataDir)
	file.Storage = settings.Storage{}
	gateway, err := s.Open(ctx, file.Config, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, err
	}
	inspections = append(gateway.Inspect(ctx, only), stored.unasked...)
	supplied := redact.New(stored.secrets) // that gateway knows them only by their names
	for _, in := range inspections {
		for i, line := range in.Output {
			in.Output[i] = supplied.Text(line)
		}
		for i, tool := range in.Tools {
			pins := stored.pins[in.Connector]
			in.Tools[i].Held = tool.Digest != "" && pins.Holds(&catalog.Tool{Name: tool.Name, Digest: tool.Digest})
		}
	}
	return inspections, errors.Join(context.Cause(ctx), gateway.Close(context.WithoutCancel(ctx)))
}

// storedFacts are what a gateway on scratch data lacks.
type storedFacts struct {
	secrets []string
	unasked []commands.Inspection
	pins    map[string]*catalog.Pins
}

// readStored puts the vault's shared secrets into a configuration. It takes
// out the connectors that have a grant, whose refresh scratch data would lose.
func (s *shell) readStored(ctx context.Context, config *settings.Config) (stored storedFacts, err error) {
	if config.Storage.Database == "" && !datadir.Dir(config.DataDir).HasState() {
		return stored, nil
	}
	admin, release, err := s.OpenAdmin(ctx, *config)
	if err != nil {
		return stored, err
	}
	var asked []settings.Connector
	stored.pins = map[string]*catalog.Pins{}
	var pinned []string
	for _, c := range config.Connectors {
		if c.PinTools {
			pinned = append(pinned, c.ID)
		}
	}
	catalogs := admin.Tokens.Store.Views.Catalogs().Pinning(pinned...)
	for _, c := range config.Connectors {
		if pins := catalogs.Pins(c.ID); c.PinTools && pins.Begun() {
			stored.pins[c.ID] = pins
		}
		switch secret, err := admin.Vault.SharedSlot(commandLine, &c).Open(ctx); {
		case c.Personal, errors.Is(err, commands.ErrNoValue):
			asked = append(asked, c)
		case err != nil:
			return stored, errors.Join(err, release())
		case c.OAuth != nil:
			note := fmt.Sprintf("Connector %q is connected by OAuth: its tools are listed only while the gateway runs.", c.ID)
			stored.unasked = append(stored.unasked, commands.Inspection{Connector: c.ID, Note: note})
		default:
			asked, stored.secrets = append(asked, credential.Supply(c, secret)), append(stored.secrets, secret)
		}
	}
	config.Connectors = asked
	return stored, release()
}
