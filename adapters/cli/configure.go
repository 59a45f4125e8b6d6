package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/config"
	"github.com/connecta/connecta/adapters/httpserver"
	"github.com/connecta/connecta/adapters/operatorapi"
	"github.com/connecta/connecta/adapters/report"
)

func (s *shell) initCommand() *cobra.Command {
	var from []string
	cmd := &cobra.Command{
		Use: "init", Short: "Write a configuration from the MCP client files that you have", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if len(from) == 0 {
				from = config.Discover()
			}
			text, warnings, err := config.Starter(from, s.configPath)
			if err != nil {
				return err
			}
			if err := writeNew(s.configPath, text); err != nil {
				return err
			}
			warn(cmd, warnings)
			for _, source := range from {
				fmt.Fprintln(cmd.OutOrStdout(), "Read", source)
			}
			if len(from) == 0 {
				fmt.Fprintln(cmd.OutOrStdout(), "Found no MCP client's file. Add your servers under connectors, or name a file with --from.")
			} else {
				fmt.Fprintln(cmd.OutOrStdout(), "Secrets that are written out there are copied, so keep the new file out of version control.")
			}
			next := "connecta serve"
			if s.configPath != defaultConfig {
				next += " --config " + shellQuote(s.configPath)
			}
			fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Review it, then run `%s`.\n", s.configPath, next)
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&from, "from", nil, "a client's `FILE` to read (default: all that are found)")
	return cmd
}

// writeNew makes a private file, since a client's may spell out its secrets.
func writeNew(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s exists, and init never overwrites: name another with --config", path)
	} else if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path) // half a file would stop the next init
	}
	return err
}

func (s *shell) checkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "check", Short: "Check the configuration, and start nothing", Args: cobra.NoArgs}
	replay := cmd.Flags().Bool("against-history", false, "also list the recorded calls that this file would refuse, and the access that it adds")
	format, since := formatFlag(cmd), momentFlag(cmd, "since", "replay only calls from this time")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if !*replay && (cmd.Flags().Changed("since") || cmd.Flags().Changed("format")) {
			return errors.New("--since and --format need --against-history")
		}
		file, err := s.load(cmd)
		if err == nil {
			_, err = httpserver.LoadCertificate(file.TLS)
		}
		if err != nil {
			return err
		}
		if *format == report.Table {
			fmt.Fprintf(cmd.OutOrStdout(), "%s is valid: %s, %s.\n", s.configPath, count(len(file.Connectors), "connector"), count(len(file.Pools), "pool"))
		}
		if !*replay {
			return nil
		}
		return s.checkAgainstHistory(cmd, file.Config, *since, *format)
	}
	return cmd
}

func (s *shell) reloadCommand() *cobra.Command {
	return &cobra.Command{
		Use: "reload", Short: "Make the running gateway read its file again", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var reloaded operatorapi.Reloaded
			running, err := s.control(cmd.Context(), http.MethodPost, operatorapi.ReloadPath, &reloaded)
			switch {
			case err != nil:
				return err
			case !running:
				return errors.New("no gateway is running on this data; the next one reads the file when it starts")
			case reloaded.Error != "":
				if strings.Contains(reloaded.Error, config.NotSet) {
					reloaded.Error += "\nThe gateway has only the variables that it started with: restart it, or use ${file:PATH}"
				}
				return errors.New(reloaded.Error + "\nThe running configuration stays in place")
			}
			warn(cmd, reloaded.Warnings)
			fmt.Fprintln(cmd.OutOrStdout(), "Reloaded.")
			return nil
		},
	}
}
