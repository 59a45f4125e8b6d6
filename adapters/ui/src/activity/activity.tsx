import { Activity as ActivityIcon, ArrowUp, Pause, Play, SearchX } from "lucide-react";
import { useLocation } from "@tanstack/react-router";
import { useEffect, useMemo, useRef, useState, type FocusEvent } from "react";
import { statusOf } from "@/api";
import { Button } from "@/components/button";
import { PageHeader } from "@/components/page";
import { Empty, LoadFailed, Loading, Notice } from "@/components/states";
import type { ActivityEvent } from "@/contract";
import { useAt, useSetParams, type Params } from "@/lib/location";
import { useRecent } from "@/live";
import { EventDetails } from "./event-details";
import { EventList } from "./event-list";
import { ExportButton } from "./export";
import { FilterBar } from "./filter-bar";
import { filterNames, noFilters, toQuery, type Filters } from "./filters";
import { Summary } from "./summary";
import { useTimeline, type Timeline } from "./use-timeline";

const samplingLingersMs = 2500;

function useFilters(connectorId: string | undefined): Filters {
  const search = useLocation({ select: (location) => location.search as Params });
  return useMemo(() => {
    const set = filterNames.flatMap((name) => (search[name] ? [[name, search[name]] as const] : []));
    return { ...Object.fromEntries(set), ...(connectorId && { connector: connectorId }) };
  }, [search, connectorId]);
}

/** Whether the page has been scrolled past an element, which the top bar then covers. */
function useScrolledPast() {
  const ref = useRef<HTMLDivElement>(null);
  const [past, setPast] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setPast(entries.at(-1)?.isIntersecting === false), {
      rootMargin: "0px 0px 100000px 0px",
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return [ref, past] as const;
}

function SamplingNotice() {
  const { sampledAt } = useRecent();
  const [endedAt, setEndedAt] = useState(() => Date.now() - samplingLingersMs);
  useEffect(() => {
    const timer = setTimeout(() => setEndedAt((before) => Math.max(before, sampledAt)), samplingLingersMs);
    return () => clearTimeout(timer);
  }, [sampledAt]);
  if (sampledAt <= endedAt) return null;
  return (
    <Notice tone="neutral" text="Calls are too fast to follow one by one, so the list shows the newest each second. All are recorded." />
  );
}

/** Stands where the list would be. */
function NoRows({ timeline: { result, events }, filtered }: { timeline: Timeline; filtered: boolean }) {
  const setParams = useSetParams();
  const at = useAt();
  const clear = <Button onClick={() => setParams(noFilters)}>Clear filters</Button>;
  if (statusOf(result.error) === 400) return <Empty icon={SearchX} title="These filters can't be read" action={clear} />;
  if (result.isError && !events) return <LoadFailed what="activity" onRetry={result.refetch} />;
  if (!events) return <Loading what="activity" rows={8} />;
  if (filtered) return <Empty icon={SearchX} title="No matches" action={clear} />;
  if (at) return <Empty icon={ActivityIcon} title="No calls before this moment" />;
  return (
    <Empty icon={ActivityIcon} title="No calls yet" action={<Button onClick={() => result.refetch()}>Refresh</Button>}>
      Calls appear here as they happen.
    </Empty>
  );
}

/** All activity, or with an id that of one connector. */
export function ActivityHistory({ connectorId }: { connectorId?: string }) {
  const at = useAt();
  const filters = useFilters(connectorId);
  const [paused, setPaused] = useState(false);
  const [opened, setOpened] = useState<ActivityEvent>();
  // Rows also stand still under a reader: one who has scrolled down, opened a row or reached one by keyboard.
  const [top, scrolled] = useScrolledPast();
  const [focused, setFocused] = useState(false);
  const timeline = useTimeline(filters, paused || scrolled || focused || Boolean(opened));
  const { events } = timeline;

  function showNewest() {
    setPaused(false);
    setFocused(false);
    scrollTo({ top: 0 });
  }
  const focus = {
    onFocus: ({ target }: FocusEvent) => setFocused(target.matches("li :focus-visible")),
    onBlur: () => setFocused(false),
  };

  return (
    <div className="grid grid-cols-1 gap-4">
      <Summary filters={filters} />
      <FilterBar filters={filters} events={events ?? []} oneConnector={Boolean(connectorId)}>
        {!at && (
          <Button onClick={() => setPaused(!paused)} className="sm:w-23">
            {paused ? <Play /> : <Pause />}
            <span className="max-sm:sr-only">{paused ? "Resume" : "Pause"}</span>
          </Button>
        )}
        <ExportButton path="/ui/api/activity" query={toQuery(filters, at)} name="activity" />
      </FilterBar>
      {!at && <SamplingNotice />}
      {/* A browser that anchored its scroll to the list's end would stay there, and load all of history. */}
      <div className="card overflow-clip [overflow-anchor:none]" {...focus}>
        <div ref={top} />
        {events?.length ? (
          <EventList events={events} older={timeline.older} monograms={!connectorId} onOpen={setOpened} />
        ) : (
          <NoRows timeline={timeline} filtered={Object.keys(filters).length > (connectorId ? 1 : 0)} />
        )}
      </div>
      {timeline.hasNewer && !opened && (
        <Button variant="primary" className="fixed bottom-6 left-1/2 z-20 -translate-x-1/2 rounded-full! shadow-float" onClick={showNewest}>
          <ArrowUp />
          Show new activity
        </Button>
      )}
      {opened && <EventDetails event={opened} onClose={() => setOpened(undefined)} />}
    </div>
  );
}

export function ActivityPage() {
  return (
    <>
      <PageHeader title="Activity" note="Calls and catalog changes. Arguments and results are never recorded." />
      <ActivityHistory />
    </>
  );
}
