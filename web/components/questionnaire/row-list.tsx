"use client";

import { Fragment, memo, useEffect } from "react";
import { Badge, CopyButton } from "@/components/parts";
import { badgeOf } from "./answers";
import { textOf, type DeskRow } from "./desk";

interface Props {
  rows: DeskRow[];
  opened?: number;
  byTopic: boolean;
  onOpen: (position: number) => void;
}

export function RowList({ rows, opened, byTopic, onOpen }: Props) {
  useEffect(() => {
    const line = document.getElementById(`row-${opened}`);
    line?.scrollIntoView({ block: "nearest" });
    if (document.activeElement?.id.startsWith("row-")) line?.focus();
  }, [opened]);

  return (
    <ul aria-label="Rows" className="glass divide-line relative h-full divide-y overflow-y-auto">
      {rows.map((row, at) => (
        <Fragment key={row.position}>
          {byTopic && row.topic !== rows[at - 1]?.topic && (
            <Topic name={row.topic} rows={rows.filter((each) => each.topic === row.topic)} />
          )}
          <Line row={row} isOpen={row.position === opened} onOpen={onOpen} />
        </Fragment>
      ))}
      {!rows.length && <li className="text-soft p-5 text-sm">No row fits. Choose All, or search for other words.</li>}
    </ul>
  );
}

function Topic({ name, rows }: { name: string; rows: DeskRow[] }) {
  const asked = rows.map((row) => {
    const missing = row.known
      ? `\n  Known: ${row.known}${row.missing.map((gap) => `\n  Missing: ${gap}`).join("")}`
      : "";
    return `- ${row.label}: ${row.question}${missing}`;
  });
  return (
    <li className="bg-inset flex items-center justify-between gap-2 pr-1 pl-3">
      <h2 className="min-w-0 text-xs font-semibold">
        {name} ({rows.length})
      </h2>
      <CopyButton text={[name, ...asked].join("\n")} what={`questions on ${name}`} />
    </li>
  );
}

const Line = memo(function Line({ row, isOpen, onOpen }: { row: DeskRow; isOpen: boolean } & Pick<Props, "onOpen">) {
  const [tone, status] = badgeOf(row);
  const { answer, notes } = textOf(row);
  return (
    <li>
      <button
        id={`row-${row.position}`}
        aria-current={isOpen || undefined}
        tabIndex={isOpen ? 0 : -1}
        onClick={() => onOpen(row.position)}
        className="hover:bg-inset aria-[current]:bg-accent/10 block w-full space-y-0.5 p-3 text-left text-sm -outline-offset-2"
      >
        <span className="flex items-center justify-between gap-2">
          <span className="text-soft truncate text-xs">
            {[row.label, row.sheet, row.assignee].filter(Boolean).join(" · ")}
          </span>
          <Badge tone={tone}>{status}</Badge>
        </span>
        <span className="line-clamp-2 font-medium">{row.question}</span>
        <span className="text-soft line-clamp-1 text-xs">{[answer, notes].filter(Boolean).join(" · ")}</span>
      </button>
    </li>
  );
});
