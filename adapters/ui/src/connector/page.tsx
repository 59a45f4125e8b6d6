import { Link, useLocation, useNavigate, useParams } from "@tanstack/react-router";
import { Blocks, ChevronLeft } from "lucide-react";
import { useEffect } from "react";
import { ActivityHistory } from "@/activity";
import { useContract, useRead } from "@/api";
import { Dot, Pill } from "@/components/badge";
import { buttonClass } from "@/components/button";
import { Monogram } from "@/components/marks";
import { useTitle } from "@/components/page";
import { Tabs } from "@/components/tabs";
import { ReadOnlyBadge, ToolCount } from "@/components/tools";
import { ScopeBadge } from "@/connectors/card";
import type { Connector as Detail } from "@/contract";
import { useAt } from "@/lib/location";
import type { ConnectorTab } from "@/lib/places";
import { countTools, deploymentOf, type Connector } from "@/model/deployment";
import { verdictOf } from "@/model/verdict";
import { EmptyPage } from "@/shell/fallbacks";
import { readsHistory } from "@/shell/sections";
import { Authentication } from "./authentication";
import { Configuration } from "./configuration";
import { Diagnostics, Stderr } from "./diagnostics";
import { Tools } from "./tools";

const formerTabs = ["config", "auth", "diagnostics"];

export function ConnectorPage() {
  const id = useParams({ from: "/connectors/$id", select: (params) => params.id });
  const connector = deploymentOf(useContract()).connectors.find((each) => each.id === id);
  const past = useAt() !== undefined;
  if (connector) return <Found key={id} listed={connector} />;
  const all = (
    <Link to="/connectors" className={buttonClass()}>
      All connectors
    </Link>
  );
  return (
    <EmptyPage icon={Blocks} title="No such connector" action={all}>
      {past ? "The configuration did not have it at this moment." : "It may have been renamed or removed."}
    </EmptyPage>
  );
}

/** Reading the details asks a failing server again, so they have the last word. A call renews only the contract. */
function refine(listed: Connector, detail: Detail | undefined, failed: boolean): Connector {
  const live = !failed && detail?.overlay ? { ...detail.overlay, lastCall: listed.live?.lastCall ?? null } : listed.live;
  const tools = live?.tools ?? [];
  return { ...listed, live, tools, counts: live?.listed ? countTools(tools) : undefined, verdict: verdictOf(live, failed) };
}

/** With no tab named, as in the link that an agent hands over, one that needs attention opens at its fix, and stays there. */
function useTab(needsAttention: boolean, history: boolean) {
  const hash = useLocation({ select: (location) => location.hash });
  const navigate = useNavigate();
  const named = hash === "tools" || hash === "connection" || (hash === "activity" && history) ? hash : undefined;
  const tab: ConnectorTab = named ?? (needsAttention || formerTabs.includes(hash) ? "connection" : "tools");
  useEffect(() => {
    if (!named && tab === "connection") void navigate({ to: ".", search: true, hash: tab, replace: true });
  }, [named, tab, navigate]);
  return [
    tab,
    (chosen: ConnectorTab) => void navigate({ to: ".", search: true, hash: chosen, replace: true, resetScroll: false }),
  ] as const;
}

function Found({ listed }: { listed: Connector }) {
  const history = readsHistory(useContract());
  const detail = useRead<Detail>(`/ui/connectors/${encodeURIComponent(listed.id)}`);
  const connector = refine(listed, detail.data, detail.isError);
  const { verdict, counts, tools } = connector;
  const [tab, choose] = useTab(listed.verdict.fix !== undefined, history);
  const tabs = [
    { value: "tools", label: "Tools", count: counts && tools.length },
    { value: "connection", label: "Connection", mark: verdict.fix && <Dot tone={verdict.tone} small /> },
    ...(history ? [{ value: "activity", label: "Activity" } as const] : []),
  ] as const;
  return (
    <>
      <Heading connector={connector} />
      <Tabs label="Connector" tabs={tabs} value={tab} onChange={choose}>
        {tab === "tools" && <Tools connector={connector} detail={detail} />}
        {tab === "activity" && <ActivityHistory key={listed.id} connectorId={listed.id} />}
        {tab === "connection" && (
          <div className="grid grid-cols-1 gap-4 lg:grid-cols-2">
            <Authentication connector={connector} detail={detail} />
            <Diagnostics connector={connector} detail={detail.data} />
            <Configuration config={connector.config} />
            {connector.config.process && detail.data?.permissions.manageSharedAuth && (
              <Stderr lines={detail.data.stderr ?? []} onRefresh={detail.refetch} />
            )}
          </div>
        )}
      </Tabs>
    </>
  );
}

function Heading({ connector: { id, title, config, verdict, counts } }: { connector: Connector }) {
  useTitle(title);
  return (
    <header className="mb-4">
      <Link
        to="/connectors"
        activeOptions={{ exact: true }}
        className="-mt-2 mb-2 -ml-1 inline-flex h-6 items-center gap-0.5 text-sm text-faint hover:text-ink"
      >
        <ChevronLeft /> Connectors
      </Link>
      <div className="flex flex-wrap items-center gap-x-3.5 gap-y-3">
        <Monogram id={id} size="xl" />
        <div className="min-w-0 flex-1">
          <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <h1 className="text-xl font-semibold wrap-anywhere">{title}</h1>
            <Pill tone={verdict.tone}>{verdict.label}</Pill>
          </div>
          <div className="mt-1 flex flex-wrap items-center gap-2">
            <code className="text-xs wrap-anywhere text-faint">{id}</code>
            <ScopeBadge scope={config.authScope} />
            {config.readOnly && <ReadOnlyBadge />}
          </div>
        </div>
        <ToolCount counts={counts} className="w-full sm:w-60" />
      </div>
      {config.description && <p className="mt-3 max-w-3xl wrap-anywhere text-muted">{config.description}</p>}
    </header>
  );
}
