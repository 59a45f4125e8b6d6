import clsx from "clsx";
import { memo } from "react";
import { Badge, Dot, type Tone } from "@/components/badge";
import { Monogram } from "@/components/marks";
import { ClassBadge } from "@/components/tools";
import type { ActivityEvent, Drift } from "@/contract";
import { formatBytes, legibleName } from "@/lib/format";
import { Caller, callerName } from "./caller";
import { formatDuration, outcomeLabels, reasonOf, type Row } from "./rows";
import { formatRowTime } from "./times";

const tones = { success: "ok", error: "bad", timeout: "bad", cancelled: "neutral" } as const;

export const toneOf = (event: ActivityEvent): Tone => (event.drift ? "accent" : tones[event.outcome]);
export const resultOf = (event: ActivityEvent) => (event.drift ? "Catalog changed" : outcomeLabels[event.outcome]);

export const columns =
  "grid grid-cols-[0.5rem_minmax(0,1fr)_auto] items-center gap-x-3 px-4 md:grid-cols-[0.5rem_5.75rem_minmax(0,9rem)_minmax(0,1fr)_4rem_4rem] lg:grid-cols-[0.5rem_5.75rem_minmax(0,11rem)_minmax(0,1fr)_7rem_4rem_4rem]";

export function DriftCounts({ drift }: { drift: Drift }) {
  return (
    <>
      {drift.addedTools > 0 && <Badge tone="ok">{drift.addedTools} added</Badge>}
      {drift.removedTools > 0 && <Badge tone="bad">{drift.removedTools} removed</Badge>}
      {drift.changedTools > 0 && <Badge tone="warn">{drift.changedTools} changed</Badge>}
    </>
  );
}

interface Props extends Row {
  now: number;
  monogram: boolean;
  onOpen: (event: ActivityEvent) => void;
}

/** One line, or two on a narrow screen. */
export const EventRow = memo(function EventRow({ event, joinsAbove, joinsBelow, now, monogram, onOpen }: Props) {
  const { drift } = event;
  const [reason, call] = [reasonOf(event), !drift];
  const rail = "absolute left-1/2 h-1/2 w-px -translate-x-1/2 bg-faint/50";
  const why = !drift ? (
    reason && <span className={clsx("truncate text-xs", event.outcome === "cancelled" ? "text-faint" : "text-bad")}>{reason}</span>
  ) : (
    <DriftCounts drift={drift} />
  );
  return (
    <button
      type="button"
      aria-haspopup="dialog"
      onClick={() => onOpen(event)}
      className={clsx(columns, "size-full border-t text-left text-sm -outline-offset-2 hover:bg-hover", joinsAbove && "border-transparent")}
    >
      <span className="relative flex h-full items-center max-md:row-span-2">
        {joinsAbove && <span className={clsx(rail, "-top-px")} />}
        {joinsBelow && <span className={clsx(rail, "bottom-0")} />}
        <Dot tone={toneOf(event)} label={resultOf(event)} className="relative" />
      </span>
      <time
        dateTime={event.occurredAt}
        className="text-xs whitespace-nowrap text-faint tabular-nums max-md:col-start-3 max-md:mb-0.5 max-md:self-end max-md:text-right"
      >
        {formatRowTime(Date.parse(event.occurredAt), now)}
      </time>
      <span className="text-muted max-md:hidden">
        <Caller actor={event.actor} />
      </span>
      <span className="flex min-w-0 items-center gap-2 max-md:col-start-2 max-md:row-start-1 max-md:self-end">
        {monogram && <Monogram id={event.connectorId} size="sm" className="max-md:hidden" />}
        <span className="truncate font-mono text-xs">{legibleName(event.address)}</span>
        {!call && <span className="shrink-0 text-muted">Catalog changed</span>}
        {event.classification === "write" && <ClassBadge classification="write" />}
        <span className="flex min-w-0 shrink-0 gap-1.5 empty:hidden max-md:hidden">{why}</span>
      </span>
      <span className="flex min-w-0 items-center gap-2 self-start pt-0.5 text-xs text-faint md:hidden">
        {call && <span className="truncate">{callerName(event.actor)}</span>}
        {why}
      </span>
      <span className="truncate text-xs text-faint max-lg:hidden">{event.pool}</span>
      <span className="text-right text-xs whitespace-nowrap text-faint tabular-nums max-md:self-start max-md:pt-0.5">
        {call && formatDuration(event.durationMs)}
      </span>
      <span className="text-right text-xs whitespace-nowrap text-faint tabular-nums max-md:hidden">
        {event.resultBytes !== undefined && formatBytes(event.resultBytes)}
      </span>
    </button>
  );
});
