import { Link } from "@tanstack/react-router";
import { PencilOff, ShieldCheck } from "lucide-react";
import { Caller } from "@/activity/caller";
import { Pill } from "@/components/badge";
import { Empty } from "@/components/states";
import type { AuditWrite } from "@/contract";
import { formatMoment } from "@/lib/format";
import { useAt, useParam } from "@/lib/location";
import { Address, ConnectorField } from "./address";
import { Choice, Report, Table } from "./report";

const outcomes = {
  unknown: ["bad", "Unknown"],
  pending: ["accent", "Pending"],
  succeeded: ["ok", "Succeeded"],
  failed: ["neutral", "Failed"],
  input_required: ["neutral", "Asked for input"],
} as const;

const columns = [
  {
    title: "Sent",
    narrow: "order-4",
    cell: ({ occurredAt }: AuditWrite) => (
      <time dateTime={occurredAt} className="text-xs whitespace-nowrap text-faint tabular-nums">
        {formatMoment(occurredAt)}
      </time>
    ),
  },
  { title: "Caller", narrow: "order-3 text-muted", cell: ({ actor }: AuditWrite) => <Caller actor={actor} /> },
  { title: "Tool", narrow: "order-1", cell: ({ address }: AuditWrite) => <Address address={address} /> },
  {
    title: "Outcome",
    narrow: "order-2 max-md:text-right",
    cell: ({ outcome }: AuditWrite) => <Pill tone={outcomes[outcome][0]}>{outcomes[outcome][1]}</Pill>,
  },
  {
    title: "Request",
    narrow: "order-5 col-span-2",
    cell: ({ requestId, unended }: AuditWrite) =>
      unended ? (
        <span className="text-xs text-muted">
          <span className="font-mono">{requestId}</span> (no end recorded)
        </span>
      ) : (
        <Link
          to="/activity"
          search={{ requestId }}
          className="font-mono text-xs text-muted underline decoration-line-strong underline-offset-2 hover:text-accent"
        >
          {requestId}
        </Link>
      ),
  },
];

export function Writes() {
  const [all, connector, until] = [useParam("writes") === "all", useParam("connector"), useAt()];
  return (
    <Report<AuditWrite>
      route="writes"
      query={{ unknown: all ? undefined : "true", connector, until, newestFirst: "true" }}
      what="writes"
      replays
      refreshes
      note="A write is unknown when it was sent and no answer came back. Check it at its server before anyone repeats it."
      controls={
        <>
          <Choice
            name="writes"
            label="Writes"
            options={[
              [undefined, "Unknown"],
              ["all", "All writes"],
            ]}
          />
          <ConnectorField />
        </>
      }
      empty={<Empty icon={all ? PencilOff : ShieldCheck} title={all ? "No writes" : "No unknown writes"} />}
    >
      {(rows) => <Table label="Writes" rows={rows} columns={columns} />}
    </Report>
  );
}
