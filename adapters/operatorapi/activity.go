package operatorapi

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/projections/activity"
)

const (
	maxParameterBytes        = 500
	usualRows, maxRows       = 50, 100
	usualBuckets, maxBuckets = 60, 500
	maxBucket                = 200 * 365 * 24 * time.Hour
)

// visible catches the view up, and selects the rows that the caller may see, up
// to a moment unless that is zero. Rows that come later are left out, so that
// several reads agree.
func (d *Dashboard) visible(ctx context.Context, request *commands.Request, at time.Time) (q activity.Query, err error) {
	if history := request.Rules.History(request.Caller); !history.Whole() {
		q.Visible = history.Shows
	}
	if !at.IsZero() {
		q.Until = at.Add(time.Microsecond)
	}
	err = d.History.CatchUp(ctx, activity.Table{}, nil)
	q.Before = d.History.Position(activity.Table{}) + 1
	return q, err
}

// filtered is visible with a request's filters.
func (d *Dashboard) filtered(r *http.Request, request *commands.Request) (q activity.Query, err error) {
	if !request.Caller.ReadsHistory() {
		return q, errNotFound
	}
	given := r.URL.Query()
	for name := range given {
		if len(given.Get(name)) > maxParameterBytes {
			return q, badQuery(fmt.Sprintf("a parameter is over %d bytes", maxParameterBytes))
		}
	}
	at, atErr := timeParameter(r, "at")
	since, sinceErr := timeParameter(r, "since")
	until, untilErr := timeParameter(r, "until")
	if err := cmp.Or(atErr, sinceErr, untilErr); err != nil {
		return q, err
	}
	q, err = d.visible(r.Context(), request, at)
	if q.Since = since; !until.IsZero() && (q.Until.IsZero() || until.Before(q.Until)) {
		q.Until = until
	}
	q.Connector, q.Tool, q.Actor, q.Pool = given.Get("connector"), given.Get("tool"), given.Get("actor"), given.Get("pool")
	q.Source, q.RequestID, q.Text, q.Operations = given.Get("source"), given.Get("requestId"), given.Get("q"), given.Get("operations") == "1"
	switch outcome := given.Get("outcome"); outcome {
	case "failed":
		q.Failed = true
	case "succeeded":
		q.Succeeded = true
	default:
		q.Outcome = outcome
	}
	return q, err
}

// countParameter keeps a number within one and most.
func countParameter(r *http.Request, name string, usual, most int) (int, error) {
	count, err := strconv.Atoi(cmp.Or(r.URL.Query().Get(name), strconv.Itoa(usual)))
	if err != nil {
		return 0, badQuery(name + " must be a whole number")
	}
	return min(max(count, 1), most), nil
}

// turnPage sets where a page begins, and which way it runs. A cursor is the
// position of the last row that was shown, so it tells of no hidden one.
func turnPage(r *http.Request, q *activity.Query) error {
	order, cursor := r.URL.Query().Get("order"), r.URL.Query().Get("cursor")
	if q.OldestFirst = order == "oldest"; !q.OldestFirst && order != "" && order != "newest" {
		return badQuery("order must be newest or oldest")
	}
	switch last, err := strconv.ParseInt(cursor, 10, 64); {
	case cursor == "":
	case err != nil || last <= 0:
		return badQuery("cursor must be the nextCursor of a page")
	case q.OldestFirst:
		q.After = event.Position(last)
	default:
		q.Before = min(q.Before, event.Position(last))
	}
	return nil
}

func (d *Dashboard) serveActivity(w http.ResponseWriter, r *http.Request, request *commands.Request) error {
	q, err := d.filtered(r, request)
	if err != nil {
		return err
	}
	page := contract.ActivityPage{Position: q.Before - 1}
	limit, err := countParameter(r, "limit", usualRows, maxRows)
	switch err, format := cmp.Or(err, turnPage(r, &q)), r.URL.Query().Get("format"); {
	case err != nil:
		return err
	case format == "csv":
		return d.export(w, r, q)
	case format != "" && format != "json":
		return badQuery("format must be json or csv")
	}
	q.Limit = limit + 1
	if page.Events, err = activity.List(r.Context(), d.History.DB(), q); err != nil {
		return err
	}
	if len(page.Events) > limit {
		page.Events = page.Events[:limit]
		page.NextCursor = strconv.FormatInt(int64(page.Events[limit-1].Position), 10)
	}
	web.JSON(w, http.StatusOK, page)
	return nil
}

// export holds one page at a time, however long the history.
func (d *Dashboard) export(w http.ResponseWriter, r *http.Request, q activity.Query) error {
	file := web.NewDownload(w, "activity.csv")
	err := activity.Pages(r.Context(), d.History.DB(), q, report.NewPrinter(file, report.CSV, report.ActivityColumns).Print)
	if err != nil {
		file.Abandon()
	}
	return err
}

func (d *Dashboard) serveCounts(w http.ResponseWriter, r *http.Request, request *commands.Request) error {
	q, err := d.filtered(r, request)
	if err != nil {
		return err
	}
	most, err := countParameter(r, "buckets", usualBuckets, maxBuckets)
	if err != nil {
		return err
	}
	first, err := d.History.Log().ReadAll(r.Context(), event.StateStreams, 0, 1)
	if err != nil {
		return err
	}
	earliest := first[0].Time // the configuration in force is there at least
	q.Since, q.Until = cmp.Or(q.Since, earliest), cmp.Or(q.Until, time.Now())
	// In microseconds, since a Duration cannot span all that a caller can ask for.
	span := max(q.Until.UnixMicro()-q.Since.UnixMicro(), 0)
	counts := contract.ActivityCounts{
		Since: event.Spell(q.Since), Until: event.Spell(q.Until), Earliest: event.Spell(earliest), Position: q.Before - 1,
		BucketMs: (span-1)/int64(most)/1000 + 1,
	}
	if counts.BucketMs > maxBucket.Milliseconds() {
		return badQuery("since and until are too far apart")
	}
	if span > 0 {
		err = d.count(r.Context(), q, &counts)
	}
	if err == nil {
		web.JSON(w, http.StatusOK, counts)
	}
	return err
}

func (d *Dashboard) count(ctx context.Context, q activity.Query, counts *contract.ActivityCounts) error {
	buckets, err := activity.Counts(ctx, d.History.DB(), q, time.Duration(counts.BucketMs)*time.Millisecond)
	if err != nil {
		return err
	}
	for _, b := range buckets {
		counts.Buckets = append(counts.Buckets, contract.Bucket{Start: event.Spell(b.Start), Calls: b.Calls, Failed: b.Failures})
	}
	total, err := activity.Totals(ctx, d.History.DB(), q)
	counts.Calls, counts.Failed, counts.Tools, counts.CatalogChanges = total.Calls, total.Failures, int64(total.Tools), total.CatalogChanges
	return err
}
