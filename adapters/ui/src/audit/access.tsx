import { SearchX } from "lucide-react";
import { useContract } from "@/api";
import { Caller } from "@/activity/caller";
import { Empty } from "@/components/states";
import { ClassBadge } from "@/components/tools";
import type { MatrixRow, Contract } from "@/contract";
import { useParam } from "@/lib/location";
import { Address, ConnectorField } from "./address";
import { Choice, NameField, Report, Table } from "./report";

function callersOf({ root, pools, agents }: Contract): string[] {
  const people = [...(root?.maintainers ?? []), ...pools.flatMap((pool) => pool.members)].flatMap((each) =>
    "id" in each ? [each.id] : [],
  );
  return [...new Set(people), ...agents.map(({ name }) => `agent:${name}`)];
}

const accountOf = ({ runsAs }: MatrixRow) => runsAs.subject ?? (runsAs.kind === "personal" ? "Their own account" : "Shared account");

const columns = [
  {
    title: "Caller",
    narrow: "order-3 text-muted",
    cell: ({ caller, callerKind }: MatrixRow) => <Caller actor={{ kind: callerKind, id: caller.replace(/^agent:/, "") }} />,
  },
  { title: "Endpoint", narrow: "order-4 font-mono text-xs text-muted max-md:text-right", cell: (row: MatrixRow) => row.endpoint },
  { title: "Tool", narrow: "order-1", cell: ({ address }: MatrixRow) => <Address address={address} /> },
  { title: "Class", narrow: "order-2 max-md:text-right", cell: (row: MatrixRow) => <ClassBadge classification={row.classification} /> },
  { title: "Runs as", narrow: "order-5 col-span-2 text-xs text-faint", cell: accountOf },
];

export function Access() {
  const contract = useContract();
  const query = { caller: useParam("caller"), connector: useParam("connector"), tool: useParam("tool"), classification: useParam("class") };
  const tools = contract.live.connectors.find(({ id }) => id === query.connector)?.tools.map(({ name }) => name);
  return (
    <Report<MatrixRow>
      route="matrix"
      query={query}
      what="who can call what"
      replays
      note="Each tool that a caller can call, at each endpoint. Replay shows who could at any earlier moment."
      controls={
        <>
          <NameField name="caller" label="Caller" known={callersOf(contract)} />
          <ConnectorField />
          <NameField name="tool" label="Tool" known={tools ?? []} />
          <Choice
            name="class"
            label="Class"
            options={[
              [undefined, "All"],
              ["read", "Read"],
              ["write", "Write"],
            ]}
          />
        </>
      }
      empty={
        <Empty icon={SearchX} title="No access found">
          A filter matches a whole name. An agent is agent:name.
        </Empty>
      }
    >
      {(rows) => <Table label="Who can call what" rows={rows} columns={columns} />}
    </Report>
  );
}
