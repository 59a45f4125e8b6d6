import { Bot, Lock, RefreshCw } from "lucide-react";
import { use, useState } from "react";
import { useCanMaintain, useContract } from "@/api";
import { Button } from "@/components/button";
import { CopyField } from "@/components/copy";
import { Dialog } from "@/components/overlays";
import { PageHeader } from "@/components/page";
import { Empty, LoadFailed, Loading, Notice } from "@/components/states";
import { Recovering } from "@/lib/recovery";
import { EmptyPage } from "@/shell/fallbacks";
import { seesTokens } from "@/shell/sections";
import { rowColumns, TokenRow } from "./row";
import { useSlots } from "./use-slots";

export function TokensPage() {
  if (seesTokens(useContract())) return <Tokens />;
  return (
    <EmptyPage icon={Lock} title="Tokens need a sign-in">
      Nobody signs in to an open gateway. Manage its tokens with <code className="text-xs">connecta token</code>.
    </EmptyPage>
  );
}

function Tokens() {
  const { agents } = useContract();
  const manages = useCanMaintain();
  const recovering = use(Recovering);
  const { standings, failed, send, refresh } = useSlots(manages);
  const [secret, setSecret] = useState<{ agent: string; token: string }>();
  const rows = manages ? standings : agents.map(({ token }) => ({ slot: token, state: "settled" as const }));

  return (
    <>
      <PageHeader title="Tokens" note="One for each agent in the configuration file.">
        {manages && !recovering && (
          <Button onClick={refresh}>
            <RefreshCw /> Refresh
          </Button>
        )}
      </PageHeader>
      {manages && failed && rows && <Notice tone="bad" text="Couldn't load tokens. Refresh to continue." className="mb-3" />}
      <div className="card">
        {!rows &&
          (failed ? (
            <LoadFailed what="tokens" onRetry={recovering ? undefined : refresh} />
          ) : (
            <Loading what="tokens" rows={agents.length || 1} />
          ))}
        {rows?.length === 0 && (
          <Empty icon={Bot} title="No agents">
            Declare one under <code className="text-xs">agents</code> in the configuration file, and add it to a pool.
          </Empty>
        )}
        {rows && rows.length > 0 && (
          <>
            <div aria-hidden className={`${rowColumns} border-b px-4 py-2 text-xs font-medium text-faint max-lg:hidden`}>
              <span>Agent</span>
              <span>Pools</span>
              <span>Token</span>
              <span>Last seen</span>
            </div>
            <ul className="divide-y">
              {rows.map((standing) => (
                <TokenRow
                  key={standing.slot.name}
                  standing={standing}
                  agent={agents.find(({ name }) => name === standing.slot.name)}
                  manages={manages}
                  onSend={async (verb, seen) => {
                    const token = await send(verb, seen);
                    if (token) setSecret({ agent: seen.name, token });
                  }}
                />
              ))}
            </ul>
          </>
        )}
      </div>
      {secret && (
        <Dialog persistent title={`New token for ${secret.agent}`} onClose={() => setSecret(undefined)}>
          <div className="grid grid-cols-1 gap-3">
            <CopyField text={secret.token} label="Copy token" whole />
            <Notice tone="warn" text="You won't see this token again." />
            <Button variant="primary" className="mt-1 justify-self-end" onClick={() => setSecret(undefined)}>
              Done
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
