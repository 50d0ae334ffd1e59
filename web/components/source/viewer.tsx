"use client";

import { ChevronDown, ChevronUp, ZoomIn, ZoomOut } from "lucide-react";
import { useState } from "react";
import useSWR from "swr";
import { Failure } from "@/components/messages";
import { Notice } from "@/components/parts";
import { PasswordForm } from "@/components/password-form";
import { QuoteText } from "@/components/quote-text";
import { ApiError, call, passwords } from "@/lib/api";
import { useSettled } from "@/lib/hooks";
import type { Contents, Stretch } from "@/lib/types";
import { Page } from "./page";
import { Part } from "./part";
import { Scroller, type Marking } from "./scroller";
import type { Shown } from "./source-panel";

const MOST_MATCHES = 1000;
const MOST_MARKED = 200;

const lettersOf = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, "");

/** A whole document, of which only the parts or pages near the screen are fetched. */
export function Viewer({ shown }: { shown: Shown }) {
  const { source, version, start, end } = shown;
  const path = `sources/${version}`;
  const partsPath = `${path}/parts?start=${start}&end=${end}`;
  const read = (password?: string) => call<Contents>(partsPath, "GET", undefined, password);
  const { data: contents, error, mutate } = useSWR<Contents, ApiError>(partsPath, () => read(passwords.get(source)));
  const [isText, setText] = useState(false);
  const [isLarge, setLarge] = useState(false);
  const [typed, setTyped] = useState("");
  const [at, setAt] = useState(0);
  const phrase = useSettled(typed.trim());
  const search = useSWR<Stretch[], Error>(phrase ? `${path}/matches?q=${encodeURIComponent(phrase)}` : null);
  const matches = search.data ?? [];

  if (error?.status === 404 || error?.status === 422 || (shown.quote && contents?.quote.text === ""))
    return <QuoteAlone shown={shown} />;
  if (!contents)
    return <div className="p-5">{error ? <Failure error={error} /> : <p className="text-soft">Opening…</p>}</div>;

  const units = contents.pages.length && !isText ? "pages" : "parts";
  const current = matches[at];
  const target = current ?? contents.quote;
  const step = (by: number) => setAt((at + by + matches.length) % (matches.length || 1));

  function markingOf(number: number): Marking {
    const isQuoted = end > start && (units === "parts" || contents!.quote.pages.includes(number));
    const quotes = isQuoted ? [shown, ...(shown.also ?? []).slice(0, MOST_MARKED)] : [];
    const here = matches.filter((each) => each[units].includes(number));
    const first = MOST_MARKED * Math.floor(Math.max(here.indexOf(current), 0) / MOST_MARKED);
    const spans = [...quotes, ...here.slice(first, first + MOST_MARKED)];
    return {
      query: spans.map((each) => `span=${each.start}-${each.end}`).join("&"),
      quotes: quotes.length,
      target: spans.indexOf(current ?? shown),
    };
  }

  async function unlock(password: string) {
    const opened = await read(password);
    if (opened.needs_password) throw new Error("The password is wrong. Type it again.");
    passwords.set(source, password);
    await mutate(opened, { revalidate: false });
  }

  return (
    <>
      <div role="search" className="border-line flex items-center gap-1 border-b px-3 py-2">
        <input
          type="search"
          aria-label="Search this document"
          placeholder="Search this document"
          maxLength={200}
          value={typed}
          onChange={(event) => (setTyped(event.target.value), setAt(0))}
          onKeyDown={(event) => event.key === "Enter" && step(event.shiftKey ? -1 : 1)}
          className="field min-w-0 flex-1 md:text-sm"
        />
        <span role="status" className="text-soft px-1 text-xs whitespace-nowrap empty:hidden">
          {search.data &&
            (current ? `${at + 1} of ${matches.length}${matches.length < MOST_MATCHES ? "" : "+"}` : "No match")}
        </span>
        {matches.length > 1 && (
          <>
            <button className="button plain" aria-label="The match before" onClick={() => step(-1)}>
              <ChevronUp size={16} />
            </button>
            <button className="button plain" aria-label="The next match" onClick={() => step(1)}>
              <ChevronDown size={16} />
            </button>
          </>
        )}
        {units === "pages" && (
          <button
            className="button plain"
            aria-label={isLarge ? "Zoom out" : "Zoom in"}
            onClick={() => setLarge(!isLarge)}
          >
            {isLarge ? <ZoomOut size={16} /> : <ZoomIn size={16} />}
          </button>
        )}
        {contents.pages.length > 0 && (
          <button className="button plain" onClick={() => setText(!isText)}>
            {isText ? "Pages" : "Text"}
          </button>
        )}
      </div>
      <div className="space-y-2 p-3 empty:hidden">
        <Failure error={search.error} />
        {contents.needs_password && (
          <Notice>
            Its password is not kept. Type it to see the pages.
            <PasswordForm source={source} onPassword={unlock} />
          </Notice>
        )}
        {!lettersOf(shown.quote).endsWith(lettersOf(contents.quote.text)) && (
          <Notice tone="warn">The document has been read again since. The answer quoted it as: {shown.quote}</Notice>
        )}
      </div>
      <Scroller
        unit={target.end > target.start ? (target[units][0] ?? 1) : 1}
        aim={`${units} ${isLarge} ${target.start} ${target.end}`}
      >
        {units === "pages" ? (
          <div className={`space-y-3 p-3 ${isLarge ? "w-[max(200%,60rem)]" : ""}`}>
            {contents.pages.map((shape, index) => (
              <Page
                key={index}
                path={path}
                source={source}
                number={index + 1}
                shape={shape}
                {...markingOf(index + 1)}
              />
            ))}
          </div>
        ) : (
          <div className="p-5 pr-8 text-sm leading-6">
            {contents.parts.map((lines, index) => (
              <Part
                key={index}
                path={path}
                number={index + 1}
                lines={lines}
                claimed={shown.claimed}
                {...markingOf(index + 1)}
              />
            ))}
          </div>
        )}
      </Scroller>
    </>
  );
}

function QuoteAlone({ shown: { source, quote } }: { shown: Shown }) {
  return (
    <div tabIndex={0} className="space-y-3 overflow-y-auto p-5 text-sm leading-6 -outline-offset-2">
      <QuoteText text={quote} source={source} marked={quote} />
      {/^https?:\/\//.test(source) ? (
        <a href={source} target="_blank" rel="noreferrer" className="button">
          Open the page
        </a>
      ) : (
        <Notice>
          {source.endsWith(" (approved)")
            ? "A person approved this answer."
            : "This version of the document is no longer stored. Ask again to quote today's."}
        </Notice>
      )}
    </div>
  );
}
