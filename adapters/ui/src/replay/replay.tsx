import { History, Pause, Play, Radio } from "lucide-react";
import { useEffect, useEffectEvent, useState, type ReactNode } from "react";
import { toParam } from "@/activity/times";
import { Button, IconButton } from "@/components/button";
import { Segmented } from "@/components/filters";
import { formatMoment } from "@/lib/format";
import { useAt, useSetParams } from "@/lib/location";
import { clamp } from "./scale";
import { Scrubber } from "./scrubber";
import { useHistory } from "./use-history";
import { usePlayback } from "./use-playback";

/** The page follows a drag this often. Browsers limit how fast an address may change. */
const followMs = 300;
const skewMs = 5000;

const speeds = [1, 10, 60, 600].map((value) => ({ value, label: `${value}×` }));
const zooms = [
  { value: 300_000, label: "5m" },
  { value: 3_600_000, label: "1h" },
  { value: 86_400_000, label: "24h" },
  { value: undefined, label: "All" },
];

/** The moment under the scrubber, which runs ahead of the address during a drag. */
function useMoment(at: number) {
  const setParams = useSetParams();
  const [ahead, setAhead] = useState<number>();
  if (ahead === at) setAhead(undefined);
  const follow = useEffectEvent(() => ahead !== undefined && setParams({ at: toParam(ahead) }));
  const trailing = ahead !== undefined;
  useEffect(() => {
    if (!trailing) return;
    const timer = setInterval(() => follow(), followMs);
    return () => clearInterval(timer);
  }, [trailing]);
  return [ahead ?? at, (moment: number) => setAhead(Math.round(moment))] as const;
}

function Bar({ moment, controls, children }: { moment: ReactNode; controls?: ReactNode; children?: ReactNode }) {
  const setParams = useSetParams();
  return (
    <section aria-label="Replay" className="border-b border-warn-solid/40 bg-warn-soft [--color-line:var(--color-line-strong)]">
      <div className="page-width grid grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 gap-y-2 py-2 lg:grid-cols-[minmax(0,1fr)_auto_auto]">
        <p className="flex flex-wrap items-center gap-x-3 text-sm">
          <span className="flex items-center gap-1.5 font-semibold text-warn">
            <History />
            Viewing the past
          </span>
          <span className="truncate font-medium tabular-nums">{moment}</span>
          <span className="text-muted max-xl:hidden">Nothing can be changed here.</span>
        </p>
        <div className="flex items-center justify-between gap-2 empty:hidden max-lg:order-last max-lg:col-span-full">{controls}</div>
        <Button variant="primary" className="-col-end-1" onClick={() => setParams({ at: undefined }, { push: true })}>
          <Radio />
          Return to live
        </Button>
        {children && <div className="col-span-full mt-1">{children}</div>}
      </div>
    </section>
  );
}

function Replay({ at }: { at: number }) {
  const setParams = useSetParams();
  const [moment, setMoment] = useMoment(at);
  const [[playing, setPlaying], [speed, setSpeed], [zoom, setZoom]] = [useState(false), useState(10), useState<number>()];
  const { history, stretch, counts, failed, present } = useHistory(moment, zoom);
  usePlayback(moment, playing ? speed : 0, (next) => setParams({ at: next < present() ? toParam(next) : undefined }));

  // A link, or a browser's clock, can name a moment that has not come yet.
  const latest = history && at > present() + skewMs ? history.end : undefined;
  useEffect(() => {
    if (latest !== undefined) setParams({ at: toParam(latest) });
  }, [latest, setParams]);

  function scrub(to: number) {
    setPlaying(false);
    if (history) setMoment(clamp(to, history));
  }
  const toggle = () => setPlaying(!playing);
  const offered = zooms.filter(({ value }) => !value || value === zoom || (history && value < history.end - history.start));
  const segmented = "bg-warn-solid/12! max-sm:*:px-1.5";

  const controls = (
    <>
      <div className="flex items-center gap-2">
        <IconButton variant="default" label={playing ? "Pause replay" : "Play replay"} onClick={toggle}>
          {playing ? <Pause className="fill-current" /> : <Play className="fill-current" />}
        </IconButton>
        <Segmented label="Speed" options={speeds} value={speed} onChange={setSpeed} className={segmented} />
      </div>
      {offered.length > 1 && <Segmented label="Zoom" options={offered} value={zoom} onChange={setZoom} className={segmented} />}
    </>
  );
  return (
    <Bar moment={<time dateTime={toParam(moment)}>{formatMoment(moment)}</time>} controls={controls}>
      {stretch ? (
        <Scrubber moment={moment} stretch={stretch} counts={counts} playing={playing} onScrub={scrub} onToggle={toggle} />
      ) : (
        <p role="status" className="flex h-13.25 items-center justify-center text-sm text-muted">
          {failed ? "Couldn't load the history of calls." : "Loading history…"}
        </p>
      )}
    </Bar>
  );
}

/** Marks a page as the past, and moves it through time. It draws nothing while the page is live. */
export function ReplayBar() {
  const at = useAt();
  if (!at) return null;
  const moment = Date.parse(at);
  return Number.isNaN(moment) ? <Bar moment={at} /> : <Replay at={moment} />;
}

export function ReplayButton() {
  const setParams = useSetParams();
  if (useAt()) return null;
  return (
    <Button
      variant="quiet"
      title="Replay"
      className="max-xl:size-8 max-xl:px-0"
      onClick={() => setParams({ at: toParam(Date.now()) }, { push: true })}
    >
      <History />
      <span className="max-xl:sr-only">Replay</span>
    </Button>
  );
}
