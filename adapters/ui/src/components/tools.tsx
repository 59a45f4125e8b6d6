import clsx from "clsx";
import { Lock, Pencil } from "lucide-react";
import type { Classification } from "@/contract";
import { formatCount, labelOf, plural } from "@/lib/format";
import type { Counts } from "@/model/deployment";
import { Badge, solid, type Tone } from "./badge";

export function ClassBadge({ classification, refused }: { classification: Classification | "hidden"; refused?: boolean }) {
  if (classification !== "write") return <Badge>{labelOf(classification)}</Badge>;
  return (
    <Badge tone="warn" title={refused ? "Refused here" : undefined}>
      <Pencil className="size-2.5" />
      {refused ? <s>Write</s> : "Write"}
      {refused && <span className="sr-only">, refused here</span>}
    </Badge>
  );
}

export function ReadOnlyBadge() {
  return (
    <Badge>
      <Lock className="size-2.5" />
      read-only
    </Badge>
  );
}

/** Parts of a whole. The text beside it must say the same. */
export function Bar({ parts, className }: { parts: { tone: Tone | "read"; size: number }[]; className?: string }) {
  const drawn = parts.filter((part) => part.size > 0);
  return (
    <span
      className={clsx(
        "flex overflow-hidden rounded-full",
        drawn.length === 0 && "bg-fill",
        drawn.length <= 60 && "gap-0.5",
        className ?? "h-1",
      )}
    >
      {drawn.map((part, index) => (
        <span key={index} style={{ flexGrow: part.size }} className={part.tone === "read" ? "bg-read" : solid[part.tone]} />
      ))}
    </span>
  );
}

/** A tool count over its read and write bar. */
export function ToolCount({ counts, className }: { counts: Counts | undefined; className?: string }) {
  const { reads = 0, writes = 0 } = counts ?? {};
  return (
    <div className={className}>
      <div className="mb-1.5 flex flex-wrap items-baseline justify-between gap-x-3 whitespace-nowrap tabular-nums">
        <span className={clsx("text-sm", counts ? "font-medium" : "text-faint")}>
          {counts ? plural(reads + writes, "tool") : "Tools unknown"}
        </span>
        {reads + writes > 0 && (
          <span className="text-xs text-faint">
            {formatCount(reads)} read · {formatCount(writes)} write
          </span>
        )}
      </div>
      <Bar
        parts={[
          { tone: "read", size: reads },
          { tone: "warn", size: writes },
        ]}
      />
    </div>
  );
}
