import { formatList } from "@/lib/format";
import { connectorPlace, type Place } from "@/lib/places";
import { lacksToken, type Caller, type Connector, type Deployment } from "@/model/deployment";
import { bySeverity } from "@/model/verdict";

export interface AttentionRow {
  key: string;
  tone: "warn" | "bad";
  subject: { connector: Connector } | { agent: Caller };
  headline: string;
  detail: string;
  action: string;
  place: Place;
}

/** Failing connectors, the others that need something, then agents that cannot connect. */
export function attentionRows({ connectors, callers }: Deployment): AttentionRow[] {
  const worstFirst = connectors.toSorted((a, b) => bySeverity(a.verdict, b.verdict));
  return [
    ...worstFirst.flatMap(connectorRow),
    ...callers.filter((caller) => lacksToken(caller) && caller.endpoints.length > 0).map(agentRow),
  ];
}

function connectorRow(connector: Connector): AttentionRow | [] {
  const { id, title, verdict } = connector;
  if (!verdict.fix) return [];
  return {
    key: `connector ${id}`,
    tone: verdict.tone === "bad" ? "bad" : "warn",
    subject: { connector },
    headline: `${title} ${verdict.fix.headline}`,
    detail: reachOf(connector),
    action: verdict.fix.action,
    place: connectorPlace(id, "connection"),
  };
}

function reachOf({ config, live, grants }: Connector): string {
  if (grants.length === 0) return "No endpoint serves it";
  if (config.authScope === "personal" && live?.status === "auth_required") return "Affects only your own calls";
  return `Affects ${formatList(grants.map(({ endpoint }) => endpoint.path))}`;
}

function agentRow(agent: Caller): AttentionRow {
  return {
    key: agent.key,
    tone: "warn",
    subject: { agent },
    headline: agent.token === "revoked" ? `${agent.name}'s token is revoked` : `${agent.name} has no token`,
    detail: `Can't connect at ${formatList(agent.endpoints.flatMap((endpoint) => endpoint.agentPath ?? []))}`,
    action: "Issue token",
    place: { to: "/tokens" },
  };
}
