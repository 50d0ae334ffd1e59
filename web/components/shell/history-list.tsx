"use client";

import { GraduationCap, MessageCircleQuestion, Trash2 } from "lucide-react";
import Link from "next/link";
import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { useState } from "react";
import useSWR, { mutate } from "swr";
import { Failure } from "@/components/messages";
import { call } from "@/lib/api";
import { refresh, useAction, useSettled } from "@/lib/hooks";
import { addressOf, PAGES, type Job } from "@/lib/runs";
import type { HistoryLine } from "@/lib/types";
import { when } from "@/lib/words";

const AT_A_TIME = 100;

export function HistoryList() {
  const [typed, setTyped] = useState("");
  const words = useSettled(typed.trim());
  const [limit, setLimit] = useState(AT_A_TIME);
  const [current, page, router] = [useSearchParams().get("id"), usePathname(), useRouter()];
  const deleting = useAction();
  const path = `history?kind=ask&kind=explain&limit=${limit}&q=${encodeURIComponent(words)}`;
  const { data: lines } = useSWR<HistoryLine[]>(path, { keepPreviousData: true });
  // A conversation stands where its newest turn does, under the name of its oldest. A search gives each turn.
  const shown = [...new Map(lines?.map((line) => [words ? line.id : line.thread, line])).values()];

  function remove(question: string, thread?: string) {
    if (!confirm(question)) return;
    deleting.run(async () => {
      await call(thread ? `history?thread=${thread}` : "history", "DELETE");
      if (current && current === (thread ?? current) && Object.values(PAGES).includes(page)) router.replace(page);
      await mutate((key) => Array.isArray(key) && key[0] === "turns" && key[1] === (thread ?? key[1]), undefined);
      await refresh("history?", "reviews", "calibration");
    });
  }

  return (
    <nav aria-label="History" className="flex min-h-28 flex-1 flex-col gap-2">
      <input
        type="search"
        aria-label="Search the history"
        placeholder="Search the history"
        maxLength={200}
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
        className="field md:text-sm"
      />
      <Failure error={deleting.error} />
      <div className="-m-1 overflow-y-auto p-1">
        {shown.map(({ id, thread, kind, question, asked_at }) => {
          const Icon = kind === "explain" ? GraduationCap : MessageCircleQuestion;
          return (
            <div key={id} className="group hover:bg-inset has-aria-[current]:bg-inset flex items-center rounded-lg">
              <Link
                href={addressOf(kind as Job, thread) + (words && `&at=${id}`)}
                prefetch={false}
                scroll={false}
                title={`${question}\n${when(asked_at)}`}
                aria-current={thread === current || undefined}
                className="flex min-w-0 flex-1 items-center gap-2 rounded-lg px-2.5 py-1.5 text-sm"
              >
                <Icon size={14} className="text-soft shrink-0" />
                <span className="truncate">{question}</span>
              </Link>
              <button
                aria-label={`Delete: ${question}`}
                onClick={() =>
                  remove(`Delete the conversation with "${question.slice(0, 200)}", and its marks?`, thread)
                }
                className="text-soft rounded-lg p-2 opacity-0 group-hover:opacity-100 focus:opacity-100 pointer-coarse:opacity-100"
              >
                <Trash2 size={14} />
              </button>
            </div>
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
        {!words && shown.length > 1 && (
          <button
            className="button plain w-full text-xs"
            onClick={() =>
              remove(
                "Delete all your questions and lessons in this collection, and their marks? This cannot be undone.",
              )
            }
          >
            Delete all history
          </button>
        )}
      </div>
    </nav>
  );
}
