package main

import "context"

const (
	// workConnector serves workTools, also through two native pools, of which the second has no programs.
	workConnector = "bench"
	nativePool    = "native"
	pagingPool    = "paging"
)

// setup is what stands behind the gateway, and how it is configured.
type setup struct {
	// name, if any, is that by which a peer says that it has the same behind it.
	name  string
	start starter
	// relay, if set, has the flags of a relay in place of the plain one.
	relay func(*suite) []string
}

// starter returns a gateway that is ready for a case. It must be closed, even after an error.
type starter func(context.Context, *suite) (gateway, error)

// configured serves a configuration, and waits until it lists this many tools.
func configured(tools int, config func(*suite) object) starter {
	return func(ctx context.Context, s *suite) (gateway, error) {
		g, err := s.startGateway(ctx, config(s))
		if err != nil {
			return g, err
		}
		return g, g.awaitTools(ctx, tools)
	}
}

func (start starter) then(step func(context.Context, *suite, *gateway) error) starter {
	return func(ctx context.Context, s *suite) (gateway, error) {
		g, err := start(ctx, s)
		if err == nil {
			err = step(ctx, s, &g)
		}
		return g, err
	}
}

func plainConfig(s *suite) object { return workConfig(remote(s.downstream), object{}) }

var (
	plainSetup    = &setup{name: "http", start: configured(workTools.count, plainConfig)}
	uncappedSetup = &setup{name: "http", start: configured(workTools.count, func(s *suite) object { return uncapped(remote(s.downstream)) })}
	skillsSetup   = &setup{start: configured(workTools.count, func(s *suite) object { return uncapped(with(remote(s.downstream), "skills", true)) })}
	stdioSetup    = &setup{name: "stdio", start: configured(workTools.count, func(s *suite) object {
		return uncapped(object{"command": s.self, "args": []string{"downstream", "-stdio"}, "env": object{"API_TOKEN": downstreamSecret}})
	})}
	tlsSetup = &setup{
		start: configured(workTools.count, func(s *suite) object { return uncapped(remote(s.secureDownstream)) }),
		relay: func(s *suite) []string { return []string{"-to", s.secureDownstream} },
	}
	httpsSetup = &setup{
		start: configured(workTools.count, func(s *suite) object {
			return with(uncapped(remote(s.downstream)), "tls", object{"cert": s.identity, "key": s.identity})
		}),
		relay: func(s *suite) []string { return []string{"-to", s.downstream, "-tls", s.identity} },
	}
)

// crowdedSetup has this many generated tools beside the work tools.
func crowdedSetup(tools int) *setup {
	return &setup{start: configured(workTools.count+tools, func(s *suite) object {
		return workConfig(remote(s.downstream), catalogConnectors(s.downstream, services[:tools/toolsPerService]))
	})}
}

// listSetup has this many generated tools in place of the work tools.
func listSetup(tools int) *setup {
	return &setup{name: flatCatalog(tools), start: configured(tools, func(s *suite) object {
		return workConfig(remote(s.downstream+"/"+flatCatalog(tools)), object{})
	})}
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
