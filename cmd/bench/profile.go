package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const profileLength = 4 * time.Second

// profiler is laid over connecta's source for -profile, so that the product has no debug route.
const profiler = `package main

import ("fmt"; "net"; "net/http"; _ "net/http/pprof"; "os")

func init() {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		if listener, err := net.Listen("tcp", "127.0.0.1:0"); err == nil {
			fmt.Printf("http://%s/debug/pprof\n", listener.Addr())
			go http.Serve(listener, nil)
		}
	}
}
`

var profilerURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/debug/pprof`)

// buildProfiled builds connecta, with the profiler, in a folder.
func buildProfiled(ctx context.Context, folder string) (binary string, err error) {
	if folder, err = filepath.Abs(folder); err != nil {
		return "", err
	}
	source, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", connectaPackage).Output()
	if err != nil {
		return "", fmt.Errorf("finding connecta (run in its checkout): %w", err)
	}
	added, overlay := filepath.Join(folder, "profiler.go.txt"), filepath.Join(folder, "overlay.json")
	replace := object{"Replace": object{filepath.Join(strings.TrimSpace(string(source)), "profiler.go"): added}}
	if err := errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(added, []byte(profiler), 0o600), writeJSON(overlay, replace)); err != nil {
		return "", err
	}
	return build(ctx, folder, "-overlay", overlay)
}

// profile loads the subject once more, and saves the gateway's profiles as <stem>.cpu and <stem>.allocs.
func (s *subject) profile(ctx context.Context, g gateway, stem string) error {
	base := profilerURL.FindString(g.printed)
	if base == "" {
		return errors.New("-profile needs the binary that it built, or no -connecta")
	}
	loaded := make(chan tally)
	go func() { loaded <- s.group.drive(ctx, s.work, profileLength) }()
	err := download(ctx, fmt.Sprint(base, "/profile?seconds=", profileLength.Seconds()), stem+".cpu")
	return errors.Join(err, s.count(<-loaded), download(ctx, base+"/allocs", stem+".allocs"))
}

func download(ctx context.Context, url, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		return errors.Join(err, fmt.Errorf("%s: %s", url, response.Status))
	}
	return os.WriteFile(path, body, 0o600)
}
