package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
)

// moment is a flag that takes RFC 3339, a date in UTC, or an age.
type moment time.Time

func (m *moment) Type() string   { return "TIME" }
func (m *moment) String() string { return "" }

func (m *moment) Set(text string) error {
	at, err := report.ParseTime(text, time.Now())
	*m = moment(at)
	return err
}

func momentFlag(cmd *cobra.Command, name, usage string) *time.Time {
	at := new(time.Time)
	cmd.Flags().Var((*moment)(at), name, usage+": RFC 3339, a date, or an age such as 7d")
	return at
}
