import type { AgentMember, Cell, ConfigConnector, Contract, Human, Overlay, TokenState, Tool } from "@/contract";
import { plural } from "@/lib/format";
import { verdictOf, type Verdict } from "./verdict";

/** A contract with its lists joined, as the pages need it. */
export interface Deployment {
  connectors: Connector[];
  endpoints: Endpoint[];
  /** People in the contract's order, then agents. */
  callers: Caller[];
}

export interface Connector {
  id: string;
  title: string;
  config: ConfigConnector;
  live: Overlay | undefined;
  verdict: Verdict;
  tools: Tool[];
  /** Undefined while the catalog is unknown. */
  counts: Counts | undefined;
  grants: Grant[];
}

export interface Endpoint {
  pool: string | null;
  /** Where it is served: to agents, if only agents use it. */
  path: string;
  humanPath?: string;
  agentPath?: string;
  description?: string;
  readOnly: boolean;
  callers: Caller[];
  grants: Grant[];
  counts: Counts;
}

export interface Grant {
  connector: Connector;
  endpoint: Endpoint;
  cell: Cell;
  /** The granted tools that are in the live catalog. */
  granted: Tool[];
  /** Those of them that a call can reach. */
  served: Tool[];
}

export interface Caller {
  key: string;
  kind: "person" | "agent";
  id: string;
  name: string;
  token?: TokenState;
  endpoints: Endpoint[];
}

export interface Counts {
  reads: number;
  writes: number;
}

export function countTools(tools: readonly Pick<Tool, "classification">[]): Counts {
  const writes = tools.filter((tool) => tool.classification === "write").length;
  return { reads: tools.length - writes, writes };
}

export const lacksToken = (caller: Caller) => caller.kind === "agent" && caller.token !== "issued";

/** A group or a domain stands for any number of people, so it is counted apart. */
export function countCallers(callers: Caller[]): string[] {
  const kinds = Object.groupBy(callers, ({ kind, id }) => (kind === "person" && /^(group|domain):/.test(id) ? "group" : kind));
  return (["person", "group", "agent"] as const).flatMap((kind) =>
    kinds[kind] ? plural(kinds[kind].length, kind, kind === "person" ? "people" : undefined) : [],
  );
}

/** Whether history was read for this contract, so that a missing call means that the viewer can see none. */
export const knowsHistory = (contract: Contract) => contract.live.activity === "available";

/** What can be said of a connector with no last call. A maintainer sees nobody else's calls of a personal one. */
export function describeNoCalls(contract: Contract, { authScope }: ConfigConnector): string | undefined {
  if (!knowsHistory(contract)) return undefined;
  return authScope === "personal" && contract.role === "maintainer" ? "No calls of yours" : "No calls yet";
}

const joined = new WeakMap<Contract, Deployment>();

export function deploymentOf(contract: Contract): Deployment {
  const deployment = joined.get(contract) ?? join(contract);
  joined.set(contract, deployment);
  return deployment;
}

function join(contract: Contract): Deployment {
  const connectors = connectorsOf(contract);
  const { endpoints, callers } = endpointsOf(contract);
  const cells = Map.groupBy(contract.matrix, (cell) => cell.connectorId);
  const byPool = new Map(endpoints.map((endpoint) => [endpoint.pool, endpoint]));
  for (const connector of connectors) {
    for (const cell of cells.get(connector.id) ?? []) {
      const endpoint = byPool.get(cell.pool);
      if (endpoint) connector.grants.push(grant(connector, endpoint, cell));
    }
    for (const each of connector.grants) each.endpoint.grants.push(each);
  }
  for (const endpoint of endpoints) endpoint.counts = countTools(endpoint.grants.flatMap(({ served }) => served));
  return { connectors, endpoints, callers };
}

function connectorsOf(contract: Contract): Connector[] {
  const overlays = new Map(contract.live.connectors.map((overlay) => [overlay.id, overlay]));
  const savedSlots = new Set(
    contract.matrix.filter(({ runsAs }) => runsAs.kind === "shared" && runsAs.source === "vault").map((cell) => cell.connectorId),
  );
  return (contract.config?.connectors ?? []).map((config) => {
    const live = overlays.get(config.id);
    const tools = live?.tools ?? [];
    const counts = live?.listed ? countTools(tools) : undefined;
    const verdict = verdictOf(live);
    if (verdict.fix?.cause === "credential_required" && savedSlots.has(config.id)) verdict.fix.action = "Replace key";
    return { id: config.id, title: config.title || config.id, config, live, verdict, tools, counts, grants: [] };
  });
}

function grant(connector: Connector, endpoint: Endpoint, cell: Cell): Grant {
  const named = cell.tools === "all" ? undefined : new Set(cell.tools);
  const granted = named ? connector.tools.filter((tool) => named.has(tool.name)) : connector.tools;
  const nobodyToActAs = cell.runsAs.kind === "workspace" && cell.runsAs.agents === null && !endpoint.humanPath;
  const served = nobodyToActAs ? [] : granted.filter((tool) => !cell.readOnly || tool.classification === "read");
  return { connector, endpoint, cell, granted, served };
}

const anyone: Human = { kind: "human", namespace: "", id: "", label: "Anyone on this machine" };

function endpointsOf({ root, pools, agents, you }: Contract): Pick<Deployment, "endpoints" | "callers"> {
  const people = new Map<string, Caller>();
  const declared = new Map<string, Caller>(
    agents.map(({ name, token }) => [name, { key: `agent ${name}`, kind: "agent", id: name, name, token: token.state, endpoints: [] }]),
  );

  function callerOf(member: Human | AgentMember): Caller[] | Caller {
    if (member.kind === "agent") return declared.get(member.name) ?? [];
    const key = `person ${member.namespace} ${member.id}`;
    const person = people.get(key) ?? { key, kind: "person", id: member.id, name: member.label ?? member.id, endpoints: [] };
    people.set(key, person);
    return person;
  }

  function endpoint(members: (Human | AgentMember)[], facts: Omit<Endpoint, "callers" | "grants" | "counts">): Endpoint {
    const made: Endpoint = { ...facts, callers: members.flatMap(callerOf), grants: [], counts: { reads: 0, writes: 0 } };
    for (const caller of made.callers) caller.endpoints.push(made);
    return made;
  }

  const endpoints: Endpoint[] = [];
  if (root) {
    const members = you.name === null ? [anyone] : root.maintainers;
    endpoints.push(endpoint(members, { pool: null, path: root.path, humanPath: root.path, readOnly: root.readOnly }));
  }
  for (const { name, members, description, readOnly, ...pool } of pools) {
    const agentPath = members.some(({ kind }) => kind === "agent") ? pool.agentPath : undefined;
    const humanPath = !agentPath || members.some(({ kind }) => kind === "human") ? pool.humanPath : undefined;
    endpoints.push(endpoint(members, { pool: name, path: humanPath ?? pool.agentPath, humanPath, agentPath, description, readOnly }));
  }
  return { endpoints, callers: [...people.values(), ...declared.values()] };
}
