import type { Overlay, Problem } from "@/contract";

/** The one judgement of a connector that every view shows. */
export interface Verdict {
  tone: "ok" | "neutral" | "warn" | "bad";
  label: string;
  /** Set when it needs attention. */
  fix?: Fix;
}

export interface Fix {
  /** Follows the connector's name. */
  headline: string;
  action: "Connect" | "Add key" | "Replace key" | "Inspect" | "Review";
  advice: string;
  /** What a fix prompt is written for. A read that failed has none. */
  cause?: Problem | "tools_held";
}

const judged = (tone: Verdict["tone"], label: string, headline: string, action: Fix["action"], advice: string) => ({
  tone,
  label,
  fix: { headline, action, advice },
});

const causes: Record<NonNullable<Fix["cause"]>, Required<Verdict>> = {
  connector_unavailable: judged(
    "bad",
    "Unavailable",
    "is unavailable",
    "Inspect",
    "The gateway cannot start or reach its server. Check its command or address: the gateway's log gives the cause.",
  ),
  catalog_failed: judged(
    "bad",
    "Catalog failed",
    "can't list its tools",
    "Inspect",
    "Its server did not give a usable list of tools. Check the server's own log.",
  ),
  caller_refused: judged(
    "bad",
    "Refused",
    "refused the caller",
    "Inspect",
    "Its server does not accept this caller. Check the account's access there.",
  ),
  credential_mismatch: judged(
    "warn",
    "Key doesn't fit",
    "has a key that no longer fits",
    "Replace key",
    "The saved credential does not match what the connector now takes. Save a new one.",
  ),
  credential_required: judged("warn", "Needs a key", "needs a key", "Add key", "No working credential is saved. Save one."),
  oauth_required: judged(
    "warn",
    "Needs authorization",
    "needs authorization",
    "Connect",
    "No account is connected, or its grant has ended. Connect one.",
  ),
  auth_required: judged(
    "warn",
    "Secret rejected",
    "rejects its configured secret",
    "Inspect",
    "Its server refuses the secret in the configuration. Correct it, then reload.",
  ),
  tools_held: judged(
    "warn",
    "Tools held",
    "has changed tools",
    "Review",
    "Its tools are pinned, and some have changed. They are withheld until you approve them.",
  ),
};

function causedBy(cause: NonNullable<Fix["cause"]>): Verdict {
  return { ...causes[cause], fix: { ...causes[cause].fix, cause } };
}

export function verdictOf(live: Pick<Overlay, "status" | "problem" | "heldTools"> | undefined, detailFailed = false): Verdict {
  if (live?.problem) return causedBy(live.problem);
  if (detailFailed || !live)
    return judged("warn", "Couldn't load", "couldn't be loaded", "Inspect", "Its details did not load. Try again.");
  if (live.status === "error") return judged("bad", "Failing", "is failing", "Inspect", "Check the gateway's log for the reason.");
  if (live.status === "auth_required")
    return judged("warn", "Needs authorization", "needs authorization", "Connect", "Check how it signs in.");
  if (live.heldTools.length > 0) return causedBy("tools_held");
  if (live.status === "loading") return { tone: "neutral", label: "Starting" };
  return { tone: "ok", label: live.status === "per_caller" ? "Per caller" : "Connected" };
}

const severity = ["ok", "neutral", "warn", "bad"] as const;

export const bySeverity = (a: Verdict, b: Verdict) => severity.indexOf(b.tone) - severity.indexOf(a.tone);
