package matrix_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/matrix"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/projections/audit"
	"github.com/connecta/connecta/projections/cataloghealth"
	"github.com/connecta/connecta/projections/current"
	matrixview "github.com/connecta/connecta/projections/matrix"
)

// picture is all that an audit shows of one moment.
type picture struct{ Matrix, Health, Catalogs []string }

func spell[T any](rows []T) (lines []string) {
	for _, row := range rows {
		lines = append(lines, string(rawjson.Marshal(row)))
	}
	return lines
}

func pictureOf(facts matrix.Facts) picture {
	catalogs := audit.Catalogs(facts, "", audit.Reader{})
	p := picture{Matrix: spell(slices.Collect(matrix.Of(facts).Rows(matrix.Filter{}))), Catalogs: spell(catalogs)}
	for _, c := range catalogs {
		changedAt, _ := time.Parse(event.TimeLayout, c.ChangedAt)
		p.Health = append(p.Health, fmt.Sprintf("%s %s %s %s %d %d %d", c.Connector, c.Partition, c.ErrorCode, c.Fence, c.Generation, c.Tools, changedAt.UnixMicro()))
	}
	return p
}

func (w *world) wantTables(what string, want picture) {
	w.Helper()
	w.must(w.history.CatchUp(w.Context(), matrixview.Table{}, nil))
	w.must(w.history.CatchUp(w.Context(), cataloghealth.Table{}, nil))
	m, err := matrixview.Load(w.Context(), w.history.DB())
	w.must(err)
	got := picture{Matrix: spell(slices.Collect(m.Rows(matrix.Filter{}))), Catalogs: want.Catalogs}
	w.must(w.history.DB().NewRaw(`SELECT connector || ' ' || partition || ' ' || error_code || ' ' || fence || ' ' || generation || ' ' || tools || ' ' || changed_at
		FROM catalog_health`).Scan(w.Context(), &got.Health))
	slices.Sort(got.Health)
	if diff := cmp.Diff(want, got); diff != "" || w.count("matrix") != len(want.Matrix) {
		w.Fatalf("%s: the SQL view has %d rows of %d, and the tables differ by:\n%s", what, w.count("matrix"), len(want.Matrix), diff)
	}
}

func (w *world) count(table string) (rows int) {
	w.must(w.history.DB().NewRaw("SELECT count(*) FROM "+table).Scan(w.Context(), &rows))
	return rows
}

func TestThePastIsWhatTheLiveViewsHeld(t *testing.T) {
	t.Parallel()
	for seed, backend := range []string{"postgres", "sqlite", "sqlite", "sqlite"} {
		t.Run(fmt.Sprint(backend, seed), func(t *testing.T) {
			t.Parallel()
			w, held, rows := newWorld(t, backend, uint64(seed)), map[current.Until]picture{}, 0
			for step := range 360 { // more than one batch of a fold
				if w.step(); w.IntN(6) > 0 {
					continue
				}
				end, err := w.log.End(t.Context())
				w.must(err)
				live := pictureOf(w.live)
				w.wantTables(fmt.Sprint("after step ", step), live)
				held[one(w, current.Until{Position: end}, current.Until{Time: w.now})], rows = live, rows+len(live.Matrix)
			}
			var recall current.Recall
			for until, live := range held {
				past, err := current.At(t.Context(), w.log, until)
				w.must(err)
				if !until.Time.IsZero() { // in no order, and each moment twice
					for _, at := range []time.Time{until.Time, until.Time, w.now} {
						recalled, err := recall.At(t.Context(), w.log, at)
						if w.must(err); at.Equal(until.Time) {
							past = recalled // which must not move when a later one is made from it
						}
					}
					_, err = recall.At(t.Context(), w.log, until.Time)
					w.must(err)
				}
				if diff := cmp.Diff(live, pictureOf(past)); diff != "" {
					t.Fatalf("until %v (-live +past):\n%s", until, diff)
				}
			}
			for _, table := range w.history.Tables() {
				w.must(w.history.Rebuild(t.Context(), table, nil))
			}
			if w.wantTables("rebuilt", pictureOf(w.live)); rows < 500 {
				t.Errorf("only %d rows were compared", rows)
			}
		})
	}
}

// crowd has 200 people in one pool of 2,000 tools on 20 connectors.
func (w *world) crowd() access.Deployment {
	d := access.Deployment{Pools: []access.Pool{{Name: "all"}}}
	for i := range 200 {
		name := fmt.Sprint("person", i)
		d.People = append(d.People, access.Person{Name: name, TokenDigest: fmt.Sprintf("%064d", i)})
		d.Pools[0].Members = append(d.Pools[0].Members, name)
	}
	for i := range 20 {
		id := fmt.Sprint("connector", i)
		d.Connectors, d.Pools[0].Tools = append(d.Connectors, access.Connector{ID: id}), append(d.Pools[0].Tools, id)
		var definitions []string
		for n := range 100 {
			definitions = append(definitions, definition(fmt.Sprint("tool", n), fmt.Sprintf("%500d", n), n%2 == 0))
		}
		w.list(catalog.Shared(id), definitions...)
	}
	w.append(access.Stream, d)
	return d
}

func TestTablesGrowWithCallersPlusTools(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "sqlite", 0)
	d := w.crowd()
	for i := range d.Connectors {
		d.Connectors[i].Classification = map[string]catalog.Override{fmt.Sprint("tool", i): catalog.OverrideHidden}
	}
	w.must(w.history.CatchUp(t.Context(), matrixview.Table{}, nil))
	w.append(access.Stream, d)
	w.must(w.history.CatchUp(t.Context(), matrixview.Table{}, nil))
	got := []int{w.count("matrix_seats"), w.count("matrix_reaches"), w.count("matrix_tools"), w.count("matrix WHERE caller = 'person7'")}
	if want := []int{2 * 200, 20, 20 * 99, 2 * 20 * 99}; !slices.Equal(got, want) {
		t.Errorf("seats, reaches, tools and one person's rows are %v, want %v", got, want)
	}
}

// BenchmarkAt folds 500 deployments, 2,500 listings and 2,000 sign-ins, among calls.
func BenchmarkAt(b *testing.B) {
	w := newWorld(b, "sqlite", 0)
	d := w.crowd()
	for i := range 500 {
		w.append(access.Stream, d)
		key, who := catalog.Shared(one(w, d.Connectors...).ID), person.Identity{Kind: "oidc", Namespace: issuer, Subject: fmt.Sprint(i)}
		changed := catalog.NewTool([]byte(definition("tool1", fmt.Sprintf("%500d", i), true)))
		listed := catalog.Listed{Key: key, Changed: []catalog.Entry{catalog.State{}.Entry(changed)}}
		w.append(key.Stream(), slices.Repeat([]event.Fact{listed}, 5)...)
		w.append(who.ID().Stream(), slices.Repeat([]event.Fact{person.Identified{Identity: who}}, 4)...)
		w.append(event.CallStream("process", w.now), slices.Repeat([]event.Fact{call.Ended{Attempts: 1}}, 100)...)
	}
	for b.Loop() {
		past, err := current.At(b.Context(), w.log, current.Until{Time: w.now})
		if w.must(err); len(matrix.Of(past)) != 400 {
			b.Fatal("seats are missing")
		}
	}
}
