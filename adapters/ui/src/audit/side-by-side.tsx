import clsx from "clsx";
import { useMemo, type ReactNode } from "react";
import { Badge } from "@/components/badge";
import { ClassBadge } from "@/components/tools";
import type { ChangedField, ToolChange } from "@/contract";
import { compareLines, linesOf, splitChange } from "./diff";

const sides = {
  before: { sign: "−", Mark: "del", line: "bg-bad-soft", words: "bg-bad-solid/22" },
  after: { sign: "+", Mark: "ins", line: "bg-ok-soft", words: "bg-ok-solid/25" },
} as const;

const pair = "grid grid-cols-1 md:grid-cols-2 md:divide-x";

/** On a narrow screen the two sides stack, and an unchanged line is drawn once. */
function Line({ side, text, other }: { side: keyof typeof sides; text: string | undefined; other: string | undefined }) {
  const { sign, Mark, line, words } = sides[side];
  const shape = "relative py-px pr-3 pl-7 font-mono text-xs wrap-anywhere whitespace-pre-wrap";
  if (text === undefined) return <div className="hatched max-md:hidden" />;
  if (text === other) return <div className={clsx(shape, "text-muted", side === "before" && "max-md:hidden")}>{text}</div>;
  const [start, changed, end] = other === undefined ? ["", text, ""] : splitChange(text, other);
  return (
    <div data-sign={sign} className={clsx(shape, line, "before:absolute before:left-3 before:text-muted before:content-[attr(data-sign)]")}>
      {start}
      <Mark className={clsx("rounded-[2px] no-underline", other !== undefined && words)}>{changed}</Mark>
      {end}
    </div>
  );
}

function Part({ name, warning, children }: { name: ReactNode; warning?: boolean; children: ReactNode }) {
  return (
    <div className="border-t">
      <h3 className="flex min-h-8 flex-wrap items-center gap-x-2 border-b bg-hover px-3 py-1 text-xs font-medium wrap-anywhere">
        {name}
        {warning && <Badge tone="bad">Has invisible characters</Badge>}
      </h3>
      {children}
    </div>
  );
}

function Field({ field: { path, before = "", after = "", invisible } }: { field: ChangedField }) {
  const lines = useMemo(() => compareLines(linesOf(before), linesOf(after)), [before, after]);
  return (
    <Part name={<code>{path}</code>} warning={invisible}>
      {lines.map((line, index) => (
        <div key={index} className={pair}>
          <Line side="before" text={line.before} other={line.after} />
          <Line side="after" text={line.after} other={line.before} />
        </div>
      ))}
    </Part>
  );
}

/** What a tool was beside what it became: its class, then each field that differs. */
export function SideBySide({ change: { before, after, fields } }: { change: ToolChange }) {
  return (
    <div className="overflow-clip rounded-md border">
      <div className="grid grid-cols-2 divide-x text-sm">
        {[before, after].map((version, index) => (
          <p key={index} className="flex min-h-10 flex-wrap items-center gap-x-2 px-3 py-1 font-medium">
            {index === 0 ? "Before" : "After"}
            {version ? <ClassBadge classification={version.classification} /> : <span className="font-normal text-faint">Not listed</span>}
          </p>
        ))}
      </div>
      {(before?.private || after?.private) && (
        <p className="border-t px-3 py-2 text-sm text-faint">This catalog is private, so the log does not hold its definitions.</p>
      )}
      {fields.map((field) => (
        <Field key={field.path} field={field} />
      ))}
    </div>
  );
}
