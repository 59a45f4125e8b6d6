import { formatCount, formatList, plural } from "@/lib/format";
import { connectorPlace, endpointPlace, type Place } from "@/lib/places";
import { countCallers, countTools, lacksToken, type Caller, type Connector, type Deployment, type Endpoint } from "@/model/deployment";
import type { Verdict } from "@/model/verdict";
import { fold } from "./fold";

type Some<T> = [T, ...T[]];

/** One caller, endpoint or connector, or several that a large deployment folds together. */
export type MapNode = {
  key: string;
  /** For a group of callers or connectors, that of the first. */
  name: string;
  /** What it reaches, which is also its accessible name. */
  sentence: string;
  place?: Place;
} & ({ column: 0; callers: Some<Caller> } | { column: 1; endpoints: Some<Endpoint> } | { column: 2; connectors: Some<Connector> });

export interface MapLink {
  from: string;
  to: string;
  tone: Verdict["tone"];
  line: "solid" | "dashed" | "dotted";
}

export interface Graph {
  nodes: MapNode[];
  links: MapLink[];
  /** The key of the node that stands for each. */
  keyOf: Map<Caller | Endpoint | Connector, string>;
}

export const mostRows = 14;

const paths = (endpoints: Endpoint[]) => endpoints.map((endpoint) => endpoint.path);
const andMore = (name: string, group: unknown[]) => (group.length > 1 ? `${name} and ${formatCount(group.length - 1)} more` : name);
const unique = <T>(items: T[]) => [...new Set(items)];

export function graphOf(deployment: Deployment, { most = mostRows, tokensPage = true } = {}): Graph {
  const callers = fold(deployment.callers, most, {
    likeness: (caller) => paths(caller.endpoints).join(),
    kind: (caller) => `${caller.kind} ${lacksToken(caller)}`,
  }) as Some<Caller>[];
  const endpoints = fold(deployment.endpoints, most, {
    likeness: (endpoint) => endpoint.path,
    kind: (endpoint) => String(endpoint.readOnly),
  }) as Some<Endpoint>[];
  const connectors = fold(deployment.connectors, most, {
    likeness: (connector) => paths(connector.grants.map((grant) => grant.endpoint)).join(),
    kind: (connector) => connector.verdict.tone,
  }) as Some<Connector>[];

  const nodes = [
    ...callers.map((group) => callerNode(group, tokensPage)),
    ...endpoints.map(endpointNode),
    ...connectors.map(connectorNode),
  ];
  const keyOf: Graph["keyOf"] = new Map();
  for (const node of nodes) {
    for (const member of node.column === 0 ? node.callers : node.column === 1 ? node.endpoints : node.connectors)
      keyOf.set(member, node.key);
  }
  return { nodes, links: linksOf(deployment, keyOf), keyOf };
}

function linksOf({ endpoints }: Deployment, keyOf: Graph["keyOf"]): MapLink[] {
  const links = new Map<string, MapLink>();
  const add = (from = "", to = "", tone: MapLink["tone"], line: MapLink["line"]) => links.set(`${from}\n${to}`, { from, to, tone, line });
  for (const endpoint of endpoints) {
    const key = keyOf.get(endpoint);
    for (const caller of endpoint.callers) add(keyOf.get(caller), key, "neutral", lacksToken(caller) ? "dotted" : "solid");
    for (const { connector } of endpoint.grants)
      add(key, keyOf.get(connector), connector.verdict.tone, endpoint.readOnly ? "dashed" : "solid");
  }
  return [...links.values()];
}

/** Connectors and tools that several endpoints serve count once. */
function reachOf(endpoints: Endpoint[]): { connectors: string; tools: string } {
  const grants = endpoints.flatMap((endpoint) => endpoint.grants);
  const { reads, writes } = countTools(unique(grants.flatMap((grant) => grant.served)));
  return {
    connectors: plural(new Set(grants.map((grant) => grant.connector)).size, "connector"),
    tools: `${plural(reads + writes, "tool")}, ${plural(writes, "write")}`,
  };
}

const describeCallers = (callers: Caller[]) => formatList(countCallers(callers)) || "nobody";

export function callerPlace(caller: Caller, tokensPage: boolean): Place | undefined {
  if (caller.kind === "agent") return tokensPage ? { to: "/tokens" } : undefined;
  return caller.endpoints[0] && endpointPlace(caller.endpoints[0].pool);
}

export const connectorHome = ({ id, verdict }: Connector) => connectorPlace(id, verdict.fix ? "connection" : "tools");

function callerNode(callers: Some<Caller>, tokensPage: boolean): MapNode {
  const [first] = callers;
  const one = callers.length === 1;
  const name = andMore(first.name, callers);
  const endpoints = unique(callers.flatMap((caller) => caller.endpoints));
  const { connectors, tools } = reachOf(endpoints);
  const reaches = lacksToken(first) ? `${one ? "has" : "have"} no token, and with one would reach` : one ? "reaches" : "together reach";
  const sentence =
    endpoints.length === 0
      ? `${name} ${one ? "is" : "are"} in no pool.`
      : `${name} ${reaches} ${connectors} through ${formatList(paths(endpoints))}: ${tools}.`;
  return { column: 0, key: first.key, callers, name: first.name, sentence, place: callerPlace(first, tokensPage) };
}

function endpointNode(endpoints: Some<Endpoint>): MapNode {
  const [first] = endpoints;
  const one = endpoints.length === 1;
  const name = one ? first.path : `${formatCount(endpoints.length)} more endpoints`;
  const { connectors, tools } = reachOf(endpoints);
  const callers = describeCallers(unique(endpoints.flatMap((endpoint) => endpoint.callers)));
  const sentence = `${name}${first.readOnly ? ", read-only," : ""} ${one ? "serves" : "serve"} ${connectors} to ${callers}: ${tools}.`;
  return {
    column: 1,
    key: `endpoint ${first.path}`,
    endpoints,
    name,
    sentence,
    place: one ? endpointPlace(first.pool) : { to: "/endpoints" },
  };
}

function connectorNode(connectors: Some<Connector>): MapNode {
  const [first] = connectors;
  const key = `connector ${first.id}`;
  const endpoints = unique(connectors.flatMap(({ grants }) => grants.map((grant) => grant.endpoint)));
  const callers = describeCallers(unique(endpoints.flatMap((endpoint) => endpoint.callers)));
  const reached = endpoints.length === 0 ? "on no endpoint" : `reached by ${callers} through ${formatList(paths(endpoints))}`;
  if (connectors.length === 1) {
    const sentence = `${first.title} ${first.verdict.fix ? `${first.verdict.fix.headline}, and ` : ""}is ${reached}.`;
    return { column: 2, key, connectors, name: first.title, sentence, place: connectorHome(first) };
  }
  const ailing = first.verdict.fix !== undefined;
  const titles = formatList(
    connectors.map(({ title }) => title),
    3,
  );
  const sentence = `${titles} ${ailing ? "need attention, and " : ""}are ${reached}.`;
  return {
    column: 2,
    key,
    connectors,
    name: first.title,
    sentence,
    place: { to: "/connectors", search: { show: ailing ? "attention" : undefined } },
  };
}

/** The keys of every node on a path through this one. */
export function pathsThrough({ links }: Graph, key: string): Set<string> {
  const after = new Set([key]);
  const before = new Set([key]);
  for (let hop = 0; hop < 2; hop++) {
    for (const { from, to } of links) {
      if (after.has(from)) after.add(to);
      if (before.has(to)) before.add(from);
    }
  }
  return new Set([...before, ...after]);
}
