import { Link } from "@tanstack/react-router";
import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { useCanMaintain, useContract } from "@/api";
import { Dot, Pill } from "@/components/badge";
import { Button, buttonClass } from "@/components/button";
import { CallerMark, CopyFixPrompt } from "@/components/health";
import { Monogram } from "@/components/marks";
import { Card, PageHeader } from "@/components/page";
import { deploymentOf } from "@/model/deployment";
import { seesTokens } from "@/shell/sections";
import { attentionRows, type AttentionRow } from "./attention";
import { ConnectionMap } from "./map/map";
import { Tiles } from "./tiles";

export function OverviewPage() {
  const deployment = deploymentOf(useContract());
  const rows = attentionRows(deployment);
  return (
    <>
      <PageHeader title="Overview" badge={deployment.connectors.length > 0 && <Status rows={rows} />} />
      <div className="grid grid-cols-1 gap-4">
        <Tiles deployment={deployment} />
        <Attention rows={rows} />
        <ConnectionMap deployment={deployment} />
      </div>
    </>
  );
}

function Status({ rows }: { rows: AttentionRow[] }) {
  if (rows.length === 0) return <Pill tone="ok">All healthy</Pill>;
  return (
    <Pill tone={rows.some((row) => row.tone === "bad") ? "bad" : "warn"}>
      {rows.length} {rows.length === 1 ? "needs" : "need"} attention
    </Pill>
  );
}

const rowsAtFirst = 5;

function Attention({ rows }: { rows: AttentionRow[] }) {
  const [all, setAll] = useState(false);
  const toggle = rows.length > rowsAtFirst && (
    <Button size="sm" variant="quiet" className="-my-1 -mr-2" aria-expanded={all} onClick={() => setAll(!all)}>
      {all ? "Show fewer" : `Show all ${rows.length}`}
    </Button>
  );
  return (
    <Card title="Needs attention" aside={toggle}>
      {rows.length === 0 ? (
        <p className="flex items-center gap-2 px-4 py-3.5 text-muted">
          <CircleCheck className="size-4 text-ok" /> All clear
        </p>
      ) : (
        <ul className="divide-y">
          {(all ? rows : rows.slice(0, rowsAtFirst)).map((row) => (
            <Row key={row.key} row={row} />
          ))}
        </ul>
      )}
    </Card>
  );
}

function Row({ row: { subject, tone, headline, detail, action, place } }: { row: AttentionRow }) {
  const contract = useContract();
  const fixes = useCanMaintain();
  const connector = "connector" in subject ? subject.connector : undefined;
  return (
    <li className="grid grid-cols-[auto_minmax(0,1fr)_auto] items-center gap-x-3 gap-y-2 px-4 py-2.5">
      <span className="relative flex">
        {"agent" in subject ? <CallerMark caller={subject.agent} /> : <Monogram id={subject.connector.id} />}
        <Dot tone={tone} className="absolute -top-0.5 -right-0.5 ring-2 ring-surface" />
      </span>
      <div className="flex flex-wrap items-baseline gap-x-3 wrap-anywhere max-sm:col-span-2 max-sm:flex-col">
        <p className="font-medium">{headline}</p>
        <p className="text-sm text-faint">{detail}</p>
      </div>
      <div className="flex gap-1.5 max-sm:col-span-2 max-sm:col-start-2 max-sm:flex-row-reverse max-sm:justify-end">
        {connector?.verdict.fix && <CopyFixPrompt connector={connector} fix={connector.verdict.fix} />}
        {(connector || seesTokens(contract)) && (
          <Link {...place} className={`${buttonClass({ size: "sm" })} min-w-24`}>
            {fixes ? action : "Inspect"}
          </Link>
        )}
      </div>
    </li>
  );
}
