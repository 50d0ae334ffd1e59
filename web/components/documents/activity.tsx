"use client";

import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import type { Activity } from "@/lib/types";
import { when } from "@/lib/words";

const AT_A_TIME = 100;

export function ActivityList() {
  const [limit, setLimit] = useState(0);
  const { data: deeds, error } = useSWR<Activity[], Error>(limit ? `activity?limit=${limit}` : null, {
    keepPreviousData: true,
  });
  return (
    <details className="glass px-5 py-3" onToggle={(event) => setLimit(event.currentTarget.open ? AT_A_TIME : 0)}>
      <summary className="rounded py-1 font-semibold">Who changed what</summary>
      <Failure error={error} />
      {deeds?.length === 0 && <p className="text-soft py-2 text-sm">Nothing has been changed so far.</p>}
      <ol tabIndex={0} aria-label="Changes" className="divide-line max-h-96 divide-y overflow-y-auto text-sm">
        {deeds?.map(({ at, person, act, subject }, index) => (
          <li key={index} className="py-2">
            <span className="font-medium">{person}</span> {act}: {subject}
            <span className="text-soft block text-xs">{when(at)}</span>
          </li>
        ))}
      </ol>
      {deeds?.length === limit && limit > 0 && (
        <button className="button plain w-full" onClick={() => setLimit(limit + AT_A_TIME)}>
          Show older ones
        </button>
      )}
    </details>
  );
}
