package main

import "fmt"

const (
	// workConnector serves workTools, also through two native pools, of which the second has no programs.
	workConnector = "bench"
	nativePool    = "native"
	pagingPool    = "paging"
)

// setup is what stands behind the gateway, and how it is configured.
type setup struct {
	// name is that by which a peer says that it has the same behind it.
	name   string
	config func(*suite) object
	// tools is how many the gateway must list before a case begins.
	tools int
	// relay, if set, has the flags of a relay in place of the plain one.
	relay func(*suite) []string
}

var (
	plainSetup = &setup{name: "http", tools: workTools.count, config: func(s *suite) object {
		return workConfig(remote(s.downstream), object{})
	}}
	uncappedSetup = &setup{name: "http", tools: workTools.count, config: func(s *suite) object {
		return uncapped(remote(s.downstream))
	}}
	stdioSetup = &setup{name: "stdio", tools: workTools.count, config: func(s *suite) object {
		return uncapped(object{"command": s.self, "args": []string{"downstream", "-stdio"}, "env": object{"API_TOKEN": downstreamSecret}})
	}}
	tlsSetup = &setup{
		name: "tls", tools: workTools.count,
		config: func(s *suite) object { return uncapped(remote(s.secureDownstream)) },
		relay:  func(s *suite) []string { return []string{"-to", s.secureDownstream} },
	}
	httpsSetup = &setup{
		name: "https", tools: workTools.count,
		config: func(s *suite) object {
			return with(uncapped(remote(s.downstream)), "tls", object{"cert": s.identity, "key": s.identity})
		},
		relay: func(s *suite) []string { return []string{"-to", s.downstream, "-tls", s.identity} },
	}
)

// crowdedSetup has this many generated tools beside the work tools.
func crowdedSetup(tools int) *setup {
	return &setup{name: fmt.Sprint("crowded-", tools), tools: workTools.count + tools, config: func(s *suite) object {
		return workConfig(remote(s.downstream), catalogConnectors(s.downstream, services[:tools/toolsPerService]))
	}}
}

type object = map[string]any

func with(o object, key string, value any) object {
	o[key] = value
	return o
}

// remote is a connector with a secret.
func remote(url string) object { return object{"url": url, "auth": secretHeader()} }

func secretHeader() object {
	return object{"type": "headers", "headers": object{"Authorization": "Bearer " + downstreamSecret}}
}

// catalogConnectors has a connector for each of a downstream's catalogs.
func catalogConnectors(downstream string, ids []string) object {
	connectors := object{}
	for _, id := range ids {
		connectors[id] = remote(downstream + "/" + id)
	}
	return connectors
}

// workConfig adds the work connector and its pools to other connectors. The
// stash is large enough for all that a case puts in it, since a refusal costs less.
func workConfig(work, connectors object) object {
	pool := func() object {
		return object{"tools": []string{workConnector}, "members": []string{"owner"}, "surface": "native"}
	}
	return object{
		"connectors": with(connectors, workConnector, work),
		"pools":      object{nativePool: pool(), pagingPool: with(pool(), "executeCode", false)},
		"results":    object{"maxStashBytes": int64(64 << 30), "maxStashEntries": 1_000_000},
	}
}

// uncapped returns every result of the work connector whole.
func uncapped(work object) object {
	return workConfig(with(work, "maxResultBytes", maxBodyBytes), object{})
}
