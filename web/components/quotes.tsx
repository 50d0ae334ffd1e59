"use client";

import { ExternalLink, FileText } from "lucide-react";
import { Fragment, type ReactNode } from "react";
import { CODE_BLOCK, Inline } from "@/components/inline";
import { QuoteText, isRow } from "@/components/quote-text";
import { useOpenSource, type Shown } from "@/components/source/source-panel";
import type { Citation, Claim, Lead, Passage } from "@/lib/types";
import { counted, placeOf } from "@/lib/words";

const LONGEST_GAP = 8;
const QUOTES_UNFOLDED = 3;

/** One or more citations that are shown together. */
interface Quote {
  text: string;
  shown: Shown;
  cited: Citation[];
}

function holds(whole: Citation, part: Citation) {
  return whole.version === part.version && whole.start <= part.start && part.end <= whole.end;
}

/** Quotes that follow each other in a document are shown as one, and so are a table's header and its rows. */
function merged(citations: Citation[]) {
  const quotes: Quote[] = [];
  for (const each of citations) {
    if (quotes.some(({ cited }) => cited.some((other) => holds(other, each)))) continue;
    const table = quotes.findLast(({ shown }) => shown.version === each.version);
    const [last, before] = [quotes.at(-1), quotes.at(-1)?.shown];
    const gap = before?.version === each.version ? each.start - before.end : -1;
    if (table && isRow(table.shown.quote) && isRow(each.quote) && isOfOneTable(table.shown, each)) {
      table.shown = { ...each, also: [...table.cited] };
      table.text += `\n${each.quote}`;
      table.cited.push(each);
    } else if (last && before && gap >= 0 && gap <= LONGEST_GAP) {
      last.text += (gap > 1 ? "\n" : " ") + each.quote;
      last.shown = { ...before, end: each.end, quote: last.text };
      last.cited.push(each);
    } else {
      quotes.push({ text: each.quote, shown: each, cited: [each] });
    }
  }
  return quotes;
}

function isOfOneTable(one: Citation, other: Citation) {
  const width = ({ quote }: Citation) => quote.split("\n")[0].split(/(?<!\\)\|/).length;
  return width(one) === width(other) && one.place.sheet === other.place.sheet && one.end <= other.start;
}

function QuoteCard(props: { shown: Shown; number?: number; isUnconfirmed?: boolean; children: ReactNode }) {
  const open = useOpenSource();
  return (
    <div
      // The button is there for the keyboard. Selecting the text to copy it opens nothing.
      onClick={({ target }) => {
        const control = (target as Element).closest("a, button");
        if (control ? control.matches("button") : getSelection()?.isCollapsed) open(props.shown);
      }}
      className={`hover:border-accent min-w-0 cursor-pointer rounded-xl border p-3 text-sm ${props.isUnconfirmed ? "border-soft border-dashed" : "bg-inset border-transparent"}`}
    >
      {props.children}
      <button className="text-accent mt-1.5 flex max-w-full gap-1.5 rounded text-left text-xs font-medium">
        {props.number ? `[${props.number}]` : <FileText size={14} className="shrink-0" />}
        <span className="min-w-0">{placeOf(props.shown)}</span>
      </button>
      {props.shown.url && <Original url={props.shown.url} />}
    </div>
  );
}

/** No browser opens an address such as s3://, so that is shown to be copied. */
function Original({ url }: { url: string }) {
  if (!/^https?:\/\//.test(url)) return <p className="text-soft mt-1 text-xs break-all select-all">{url}</p>;
  return (
    <a
      href={url}
      target="_blank"
      rel="noreferrer"
      className="text-accent mt-1 flex w-fit gap-1.5 rounded py-1 text-xs font-medium"
    >
      <ExternalLink size={14} /> Open the original
    </a>
  );
}

/** A passage's text starts with its lead-ins, and its span is that of the rest. */
const asCitation = (each: Citation | Passage): Citation => ("text" in each ? { ...each, quote: each.text } : each);

export function Quotes({ title, quotes, isCode }: { title?: string; quotes: Citation[]; isCode?: boolean }) {
  if (!quotes.length) return null;
  return (
    <div className="space-y-2">
      {title && <p className="text-soft text-xs font-medium">{title}</p>}
      {merged(quotes).map(({ text, shown }, index, all) => (
        <QuoteCard key={index} shown={shown}>
          {isCode && index === all.length - 1 ? (
            <code tabIndex={0} className={CODE_BLOCK}>
              {text}
            </code>
          ) : (
            <QuoteText text={text} source={shown.source} />
          )}
        </QuoteCard>
      ))}
    </div>
  );
}

/** Two passages to compare. */
export function SideBySide({ passages }: { passages: Passage[] }) {
  return (
    <div className="@container">
      <div className="grid gap-2 @xl:grid-cols-2">
        {passages.map(asCitation).map((each, index) => (
          <QuoteCard key={index} shown={each}>
            <QuoteText text={each.quote} source={each.source} />
          </QuoteCard>
        ))}
      </div>
    </div>
  );
}

/** The place in its document of a lead's own quote. */
function citationIn(lead: Lead): Citation {
  const at = lead.quote ? lead.text.lastIndexOf(lead.quote) : -1;
  if (at < 0) return asCitation(lead);
  // The server counts characters, where a string's length counts an emoji twice.
  const end = lead.end - [...lead.text.slice(at + lead.quote.length)].length;
  return { ...lead, start: end - [...lead.quote].length, end };
}

export function ClosestText({ leads }: { leads: Lead[] }) {
  return leads.map((lead, index) => (
    <QuoteCard key={index} shown={citationIn(lead)} isUnconfirmed>
      <QuoteText text={lead.text} source={lead.source} marked={lead.quote} />
    </QuoteCard>
  ));
}

/** A text with the numbers of its quotes after each claim, and then the quotes. */
export function CitedText(props: { text: string; claims: Claim[]; asked?: string; className?: string }) {
  const { text, claims, asked = "" } = props;
  const open = useOpenSource();
  const quotes = merged(claims.flatMap((claim) => claim.citations));
  const restsOn = (claim: Claim, { cited }: Quote) =>
    claim.citations.findLast((each) => cited.some((other) => holds(other, each)));
  const claimedOf = (quote: Quote) => ({
    said: claims.flatMap((claim) => (restsOn(claim, quote) ? claim.text : [])).join("\n"),
    asked,
  });

  const ends: number[] = [];
  for (const claim of claims) {
    const at = text.indexOf(claim.text, ends.at(-1));
    ends.push(at < 0 ? text.length : at + claim.text.length);
  }
  const cards = quotes.map((quote, at) => (
    <QuoteCard key={at} number={at + 1} shown={{ ...quote.shown, claimed: claimedOf(quote) }}>
      <QuoteText text={quote.text} source={quote.shown.source} claimed={claimedOf(quote)} />
    </QuoteCard>
  ));

  return (
    <>
      <p className={`whitespace-pre-wrap ${props.className ?? "leading-7"}`}>
        {claims.map((claim, index) => (
          <Fragment key={index}>
            <Inline text={text.slice(ends[index - 1], ends[index])} />
            {quotes.map((quote, at) => {
              const own = restsOn(claim, quote);
              // Those that were put at the text's end are given once.
              const isGiven = claims.some((other, i) => i < index && ends[i] === ends[index] && restsOn(other, quote));
              if (!own || isGiven) return null;
              const also = claim.citations.filter((each) => each !== own && each.version === own.version);
              return (
                <button
                  key={at}
                  aria-label={`[${at + 1}] Open ${placeOf(own)}`}
                  title={placeOf(own)}
                  onClick={() => open({ ...own, also, claimed: { said: claim.text, asked } })}
                  className="text-accent hover:bg-accent/10 min-h-6 min-w-6 rounded align-middle text-xs font-medium"
                >
                  [{at + 1}]
                </button>
              );
            })}
          </Fragment>
        ))}
        <Inline text={text.slice(ends.at(-1))} />
      </p>
      {cards.length > QUOTES_UNFOLDED ? (
        <details>
          <summary className="text-soft rounded py-1 text-sm">{counted(cards.length, "quote")}</summary>
          <div className="space-y-2 pt-2">{cards}</div>
        </details>
      ) : (
        cards
      )}
    </>
  );
}
