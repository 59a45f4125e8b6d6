import { expect, test } from "vitest";
import { deploymentOf } from "@/model/deployment";
import { sample, team } from "@/model/sample";
import { attentionRows } from "./attention";

test("lists failing connectors, then other problems, then pooled agents with no token", () => {
  expect(attentionRows(deploymentOf(sample(team))).map(({ tone, headline, detail, action }) => [tone, headline, detail, action])).toEqual([
    ["bad", "wiki can't list its tools", "Affects /mcp", "Inspect"],
    ["warn", "billing needs authorization", "Affects /mcp and /mcp/support", "Connect"],
    ["warn", "nightly has no token", "Can't connect at /agent/bots", "Issue token"],
    ["warn", "retired's token is revoked", "Can't connect at /agent/bots", "Issue token"],
  ]);
});

test("leaves out connectors that are well or still starting", () => {
  const connectors = { crm: ["get"], slow: { status: "loading" as const }, mail: { status: "per_caller" as const } };
  expect(attentionRows(deploymentOf(sample({ connectors })))).toEqual([]);
});

test("does not say that the viewer's own unconnected account affects others", () => {
  const deployment = deploymentOf(sample(team));
  for (const { config } of deployment.connectors) config.authScope = "personal";
  const [failing, unconnected] = attentionRows(deployment);
  expect([failing?.detail, unconnected?.detail]).toEqual(["Affects /mcp", "Affects only your own calls"]);
});
