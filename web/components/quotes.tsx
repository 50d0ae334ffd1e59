"use client";

import { FileText } from "lucide-react";
import { useOpenSource } from "@/components/shell/source-panel";
import type { Citation, Claim, Lead, Passage } from "@/lib/types";
import { placeOf } from "@/lib/words";

const LONGEST_GAP = 8;

/** A line that goes on in lower case was only wrapped. */
function unwrapped(quote: string) {
  return quote.replace(/\s*\n\s*(?=\p{Ll}{2})/gu, " ").replace(/\n\s*\n/g, "\n");
}

function asCitation(each: Citation | Passage): Citation {
  return "text" in each ? { ...each, quote: each.text } : each;
}

/** Quotes that follow each other in a document are shown as one. */
function merged(citations: Citation[]) {
  const quotes: Citation[] = [];
  for (const each of citations) {
    if (quotes.some((other) => holds(other, each))) continue;
    const last = quotes.at(-1);
    const gap = last?.version === each.version ? each.start - last.end : -1;
    if (last && gap >= 0 && gap <= LONGEST_GAP) {
      quotes[quotes.length - 1] = { ...last, end: each.end, quote: last.quote + (gap > 1 ? "\n" : " ") + each.quote };
    } else {
      quotes.push(each);
    }
  }
  return quotes;
}

function holds(whole: Citation, part: Citation) {
  return whole.version === part.version && whole.start <= part.start && part.end <= whole.end;
}

export function Quotes({
  title,
  quotes,
  numbered,
}: {
  title?: string;
  quotes: (Citation | Passage)[];
  numbered?: boolean;
}) {
  const open = useOpenSource();
  if (!quotes.length) return null;
  return (
    <div className="space-y-2">
      {title && <p className="text-soft text-xs font-medium">{title}</p>}
      {merged(quotes.map(asCitation)).map((citation, index) => (
        <button
          key={index}
          onClick={() => open(citation)}
          className="bg-inset hover:border-accent block w-full rounded-xl border border-transparent p-3 text-left text-sm"
        >
          <q className="whitespace-pre-line">{unwrapped(citation.quote)}</q>
          <span className="text-accent mt-1.5 flex gap-1.5 text-xs font-medium">
            {numbered ? `[${index + 1}]` : <FileText size={14} className="shrink-0" />}
            <span className="min-w-0">{placeOf(citation)}</span>
          </span>
        </button>
      ))}
    </div>
  );
}

/** The text around a lead's quote, and the quote's own place in its document. */
function parted(lead: Lead) {
  const at = lead.quote ? lead.text.lastIndexOf(lead.quote) : -1;
  if (at < 0) return { before: lead.text, after: "", citation: { ...lead, quote: "" } };
  const after = lead.text.slice(at + lead.quote.length);
  // The server counts characters, where a string's length counts an emoji twice.
  const end = lead.end - [...after].length;
  return { before: lead.text.slice(0, at), after, citation: { ...lead, start: end - [...lead.quote].length, end } };
}

export function ClosestText({ title, leads }: { title?: string; leads: Lead[] }) {
  const open = useOpenSource();
  if (!leads.length) return null;
  return (
    <div className="space-y-2">
      {title && <p className="text-sm font-medium">{title}</p>}
      {leads.map(parted).map(({ before, after, citation }, index) => (
        <button
          key={index}
          onClick={() => open(citation)}
          className="border-soft hover:border-accent block w-full rounded-xl border border-dashed p-3 text-left text-sm"
        >
          <q className="whitespace-pre-line">
            {unwrapped(before)}
            {citation.quote && <mark>{unwrapped(citation.quote)}</mark>}
            {unwrapped(after)}
          </q>
          <span className="text-accent mt-1.5 flex gap-1.5 text-xs font-medium">
            <FileText size={14} className="shrink-0" />
            <span className="min-w-0">{placeOf(citation)}</span>
          </span>
        </button>
      ))}
    </div>
  );
}

/** Each claim with the numbers of its quotes, and then the quotes. */
export function CitedClaims({ claims }: { claims: Claim[] }) {
  const open = useOpenSource();
  const quotes = merged(claims.flatMap((claim) => claim.citations));
  return (
    <>
      <p className="leading-7">
        {claims.map((claim, index) => (
          <span key={index}>
            {claim.text}
            {quotes.map((quote, at) => {
              const own = claim.citations.findLast((each) => holds(quote, each));
              return (
                own && (
                  <button
                    key={at}
                    aria-label={`Open ${placeOf(own)}`}
                    onClick={() => open(own)}
                    className="text-accent rounded px-1 text-xs font-medium"
                  >
                    [{at + 1}]
                  </button>
                )
              );
            })}{" "}
          </span>
        ))}
      </p>
      <Quotes quotes={quotes} numbered />
    </>
  );
}
