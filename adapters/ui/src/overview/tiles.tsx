import { Link } from "@tanstack/react-router";
import { ArrowUpRight } from "lucide-react";
import type { ReactNode } from "react";
import { Dot, type Tone } from "@/components/badge";
import { CallerMark } from "@/components/health";
import { Bar } from "@/components/tools";
import { formatCount } from "@/lib/format";
import { countCallers, lacksToken, type Caller, type Deployment } from "@/model/deployment";

interface Part {
  tone: Tone;
  label: string;
  size: number;
}

const healthKinds = [
  ["ok", "healthy"],
  ["neutral", "starting"],
  ["warn", "to fix"],
  ["bad", "failing"],
] as const;

export function Tiles({ deployment: { connectors, endpoints, callers } }: { deployment: Deployment }) {
  const health = healthKinds.map(([tone, label]) => ({
    tone,
    label,
    size: connectors.filter(({ verdict }) => verdict.tone === tone).length,
  }));
  const segments = health.flatMap(({ tone, size }) => Array.from({ length: size }, () => ({ tone, size: 1 })));
  const readOnly = endpoints.filter((endpoint) => endpoint.readOnly).length;
  const modes: Part[] = [
    { tone: "accent", label: "read-write", size: endpoints.length - readOnly },
    { tone: "neutral", label: "read-only", size: readOnly },
  ];
  return (
    <div className="grid grid-cols-2 gap-3 md:grid-cols-3 md:gap-4">
      <LinkedTile to="/connectors" label="Connectors" segments={segments} legend={health}>
        {formatCount(health[0]?.size ?? 0)}{" "}
        {connectors.length > 0 && (
          <span className="text-base font-normal tracking-normal text-faint">of {formatCount(connectors.length)} healthy</span>
        )}
      </LinkedTile>
      <LinkedTile to="/endpoints" label="Endpoints" segments={modes} legend={modes}>
        {formatCount(endpoints.length)}
      </LinkedTile>
      <CallersTile callers={callers} />
    </div>
  );
}

const labelClass = "flex items-center justify-between text-sm font-medium text-muted";
const valueClass = "mt-1.5 text-2xl font-semibold tabular-nums";
const legendClass = "flex flex-wrap gap-x-3 gap-y-0.5 text-xs text-faint";

interface LinkedProps {
  to: "/connectors" | "/endpoints";
  label: string;
  segments: Omit<Part, "label">[];
  legend: Part[];
  children: ReactNode;
}

function LinkedTile({ to, label, segments, legend, children }: LinkedProps) {
  return (
    <Link to={to} className="group card p-4 transition-colors hover:border-line-strong">
      <p className={labelClass}>
        {label}
        <ArrowUpRight className="text-faint opacity-0 transition-opacity group-hover:opacity-100" />
      </p>
      <p className={valueClass}>{children}</p>
      <Bar parts={segments} className="my-3.25 h-1.5" />
      <p className={legendClass}>
        {legend
          .filter((part) => part.size > 0)
          .map((part) => (
            <span key={part.label} className="flex items-center gap-1.5">
              <Dot tone={part.tone} small />
              {formatCount(part.size)} {part.label}
            </span>
          ))}
      </p>
    </Link>
  );
}

const mostMarks = 8;

function CallersTile({ callers }: { callers: Caller[] }) {
  const { person: people = [], agent: agents = [] } = Object.groupBy(callers, (caller) => caller.kind);
  const shownAgents = agents.slice(0, Math.max(mostMarks - people.length, 3));
  const shown = [...people.slice(0, mostMarks - shownAgents.length), ...shownAgents];
  const tokenless = agents.filter(lacksToken).length;
  return (
    <div className="card grid-cols-[1fr_auto] items-center p-4 max-md:col-span-2 max-md:grid">
      <p className={labelClass}>People · Agents</p>
      <p className={`${valueClass} col-start-1`}>
        {formatCount(people.length)} <span className="font-normal text-faint">·</span> {formatCount(agents.length)}
      </p>
      <p className="col-start-2 row-span-2 row-start-1 my-1 flex h-6 items-center gap-0.5 md:gap-0 nav:gap-0.5 lg:gap-1">
        {shown.map((caller) => (
          <span key={caller.key} title={caller.name} className="flex">
            <CallerMark caller={caller} />
          </span>
        ))}
      </p>
      <p className={`${legendClass} col-span-2`}>
        {countCallers(callers).join(", ") || "Nobody"}
        {tokenless > 0 && ` (${formatCount(tokenless)} without a token)`}
      </p>
    </div>
  );
}
