package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// peer is another gateway, already running in front of the downstream.
type peer struct {
	name, url string
	pid       int
	behind    string // the name of a setup
	prefix    string // of its names for the downstream's tools
	headers   []string
}

const peerSyntax = "NAME=URL,pid=N[,behind=http|stdio|tools-100|tools-1000][,prefix=TEXT][,header=Name: value]"

func parsePeer(text string) (peer, error) {
	p := peer{behind: plainSetup.name}
	parts := strings.Split(text, ",")
	if p.name, p.url, _ = strings.Cut(parts[0], "="); p.name == "" || p.url == "" {
		return p, errors.New("write " + peerSyntax)
	}
	for _, part := range parts[1:] {
		switch key, value, _ := strings.Cut(part, "="); {
		case key == "pid":
			p.pid, _ = strconv.Atoi(value)
		case key == "behind" && value != "":
			p.behind = value
		case key == "prefix":
			p.prefix = value
		case key == "header" && strings.Contains(value, ":"):
			p.headers = append(p.headers, value)
		default:
			return p, fmt.Errorf("%q does not fit %s", part, peerSyntax)
		}
	}
	if p.pid <= 0 {
		return p, errors.New("pid=N must give the peer's process id")
	}
	_, err := loopbackURL(p.url)
	return p, err
}
