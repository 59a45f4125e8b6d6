import { useContract } from "@/api";
import { Monogram } from "@/components/marks";
import { legibleName } from "@/lib/format";
import { NameField } from "./report";

/** A tool, behind its connector's mark. */
export function Address({ address }: { address: string }) {
  const [id = address] = address.split(".");
  return (
    <span className="flex min-w-0 items-center gap-2">
      <Monogram id={id} size="sm" />
      <span className="font-mono text-xs wrap-anywhere">{legibleName(address)}</span>
    </span>
  );
}

export function ConnectorField() {
  return <NameField name="connector" label="Connector" known={useContract().config?.connectors.map(({ id }) => id) ?? []} />;
}
