"use client";

import { GraduationCap, MessageCircleQuestion } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import { useState } from "react";
import useSWR from "swr";
import type { HistoryLine } from "@/lib/types";
import { when } from "@/lib/words";

const AT_A_TIME = 100;

export function HistoryList() {
  const [words, setWords] = useState("");
  const [limit, setLimit] = useState(AT_A_TIME);
  const current = useSearchParams().get("id");
  const path = `history?kind=ask&kind=explain&limit=${limit}&q=${encodeURIComponent(words)}`;
  const { data: lines } = useSWR<HistoryLine[]>(path, { keepPreviousData: true });
  // A conversation stands where its newest turn does, under the name of its oldest.
  const sessions = [...new Map(lines?.map((line) => [line.thread, line])).values()];

  return (
    <nav aria-label="History" className="flex min-h-0 flex-1 flex-col gap-2">
      <input
        type="search"
        aria-label="Search the history"
        placeholder="Search the history"
        maxLength={200}
        value={words}
        onChange={(event) => setWords(event.target.value)}
        className="field md:text-sm"
      />
      <div className="-m-1 overflow-y-auto p-1">
        {sessions.map(({ thread, kind, question, asked_at }) => {
          const Icon = kind === "explain" ? GraduationCap : MessageCircleQuestion;
          return (
            <Link
              key={thread}
              href={`${kind === "explain" ? "/tutor/" : "/"}?id=${thread}`}
              prefetch={false}
              title={`${question}\n${when(asked_at)}`}
              aria-current={thread === current || undefined}
              className="hover:bg-inset aria-[current]:bg-inset flex items-center gap-2 rounded-lg px-2.5 py-1.5 text-sm"
            >
              <Icon size={14} className="text-soft shrink-0" />
              <span className="truncate">{question}</span>
            </Link>
          );
        })}
        {lines?.length === 0 && (
          <p className="text-soft px-2.5 text-sm">
            {words ? "Nothing matches. Try fewer words." : "Your questions will be kept here."}
          </p>
        )}
        {lines?.length === limit && (
          <button className="button plain w-full" onClick={() => setLimit(limit + AT_A_TIME)}>
            Show older ones
          </button>
        )}
      </div>
    </nav>
  );
}
