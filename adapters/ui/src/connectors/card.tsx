import { Link } from "@tanstack/react-router";
import { UserRound, Users } from "lucide-react";
import { useCanMaintain, useContract } from "@/api";
import { Badge, Pill } from "@/components/badge";
import { buttonClass } from "@/components/button";
import { Ago } from "@/components/facts";
import { Monogram } from "@/components/marks";
import { ToolCount } from "@/components/tools";
import type { AuthScope } from "@/contract";
import { connectorPlace } from "@/lib/places";
import { describeNoCalls, type Connector } from "@/model/deployment";

export function ScopeBadge({ scope }: { scope: AuthScope }) {
  const [Icon, label] = scope === "personal" ? [UserRound, "Per person"] : [Users, "Shared"];
  return (
    <Badge>
      <Icon className="size-3" />
      {label}
    </Badge>
  );
}

export function ConnectorCard({ connector: { id, title, config, live, verdict, counts } }: { connector: Connector }) {
  const contract = useContract();
  const fixes = useCanMaintain();
  return (
    <li className="card relative flex flex-col gap-4 px-4 pt-4 pb-3 transition-colors hover:border-line-strong">
      <div className="flex items-center gap-3">
        <Monogram id={id} size="lg" />
        <div className="min-w-0 flex-1">
          <h2 className="truncate font-semibold">
            <Link
              {...connectorPlace(id)}
              className="outline-none after:absolute after:inset-0 after:rounded-lg after:outline-accent focus-visible:after:outline-2"
            >
              {title}
            </Link>
          </h2>
          <p className="truncate font-mono text-2xs text-faint">{id}</p>
        </div>
        <Pill tone={verdict.tone}>{verdict.label}</Pill>
      </div>
      <ToolCount counts={counts} />
      <div className="-mt-1 flex h-7 items-center gap-2.5">
        <ScopeBadge scope={config.authScope} />
        <p className="flex-1 truncate text-xs text-faint">
          {live?.lastCall ? (
            <>
              Called <Ago time={live.lastCall.at} />
            </>
          ) : (
            describeNoCalls(contract, config)
          )}
        </p>
        {verdict.fix && (
          <Link {...connectorPlace(id, "connection")} className={`${buttonClass({ size: "sm" })} relative`}>
            {fixes ? verdict.fix.action : "Inspect"}
          </Link>
        )}
      </div>
    </li>
  );
}
