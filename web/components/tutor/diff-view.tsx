import type { Diff } from "@/lib/types";
import { capitalised } from "@/lib/words";

const SIDES = [
  { kind: "removed", sign: "−", Tag: "del", line: "bg-red-500/10", word: "bg-red-500/25" },
  { kind: "added", sign: "+", Tag: "ins", line: "bg-green-500/10", word: "bg-green-500/30" },
] as const;

export function DiffView({ diff }: { diff: Diff }) {
  const wordsIn = (kind: string) =>
    diff.runs.flatMap((run) => (run.kind === kind ? (run.text.match(/\S+/g) ?? []) : [])).length;
  if (diff.runs.every((run) => run.kind === "kept")) {
    return <p className="text-soft px-1 text-sm">{capitalised(diff.name)}: nothing changed.</p>;
  }
  return (
    <details open className="glass overflow-hidden">
      <summary className="rounded-2xl px-5 py-3 text-sm font-medium -outline-offset-2">
        {capitalised(diff.name)} <span className="text-good ml-2">+{wordsIn("added")}</span>{" "}
        <span className="text-bad">−{wordsIn("removed")}</span>
      </summary>
      <div className="border-line grid border-t font-mono text-[13px] leading-6 lg:grid-cols-2">
        {SIDES.map(({ kind, sign, Tag, line, word }) => (
          <div key={kind} className={`flex min-w-0 gap-3 p-4 ${line}`}>
            <span className="text-soft select-none">{sign}</span>
            <p className="min-w-0 whitespace-pre-wrap">
              {diff.runs.map((run, index) =>
                run.kind === kind ? (
                  <Tag key={index} className={`rounded-sm no-underline ${word}`}>
                    {run.text}
                  </Tag>
                ) : (
                  run.kind === "kept" && run.text
                ),
              )}
            </p>
          </div>
        ))}
      </div>
    </details>
  );
}
