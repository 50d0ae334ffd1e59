"use client";

import useSWRImmutable from "swr/immutable";
import { Inline } from "@/components/inline";
import { Failure } from "@/components/messages";
import { cellsClaimed, type Claimed } from "@/lib/cells";
import type { Piece, Run } from "@/lib/types";
import { useNearness, type Marking } from "./scroller";

const STYLES = {
  strong: "font-semibold",
  em: "italic",
  code: "bg-inset rounded px-0.5 font-mono text-[0.9em]",
  link: "underline decoration-dotted",
  struck: "line-through",
};
const HEADINGS = ["text-xl", "text-lg", "text-base", "text-sm"];

interface Props extends Marking {
  path: string;
  number: number;
  lines: number;
  claimed?: Claimed;
}

const isOfATable = (piece?: Piece) => piece?.kind === "row" || piece?.kind === "header";
const textOf = (runs: Run[]) => runs.map((run) => run.text).join("");

/** The server sends text and no markup, so a document can neither run nor load anything. */
export function Part(props: Props) {
  const { path, number, lines, query } = props;
  const [element, isNear] = useNearness();
  const { data: pieces, error } = useSWRImmutable<Piece[], Error>(isNear ? `${path}/parts/${number}?${query}` : null, {
    keepPreviousData: true,
  });
  const groups: Piece[][] = [];
  for (const piece of pieces ?? []) {
    if (piece.kind === "row" && isOfATable(groups.at(-1)?.[0])) groups.at(-1)!.push(piece);
    else groups.push([piece]);
  }
  return (
    <div ref={element} data-unit={number} style={pieces ? undefined : { height: `${lines * 1.2}rem` }}>
      <Failure error={error} />
      {groups.map((group, index) =>
        isOfATable(group[0]) ? (
          <Table key={index} rows={group} {...props} />
        ) : (
          <Block key={index} piece={group[0]} {...props} />
        ),
      )}
    </div>
  );
}

function Runs({
  runs,
  quotes,
  target,
  showsQuote = true,
  hasFormulas = false,
}: { runs: Run[]; showsQuote?: boolean; hasFormulas?: boolean } & Omit<Marking, "query">) {
  return runs.map(({ text, styles, marks: all }, index) => {
    const marks = all.filter((span) => showsQuote || span >= quotes);
    const said = hasFormulas && !styles.includes("code") ? <Inline key={index} text={text} /> : text;
    const styled = styles.length ? (
      <span key={index} className={styles.map((style) => STYLES[style]).join(" ")}>
        {said}
      </span>
    ) : (
      said
    );
    if (!marks.length) return styled;
    const isAMatch = marks.some((span) => span >= quotes);
    return (
      <mark
        key={index}
        data-target={marks.includes(target) || undefined}
        className={isAMatch ? "bg-match outline-accent data-target:outline-2" : undefined}
      >
        {styled}
      </mark>
    );
  });
}

function Block({ piece: { kind, cells, depth, label }, quotes, target }: { piece: Piece } & Marking) {
  const runs = (
    <Runs
      runs={cells[0] ?? []}
      quotes={quotes}
      target={target}
      hasFormulas={kind !== "code" && kind !== "typed" && /\\[a-z(]|\$\$/.test(textOf(cells[0] ?? []))}
    />
  );
  const indent = { marginLeft: `${Math.min(depth, 6) * 1.25}rem` };
  switch (kind) {
    case "break":
      return (
        <p className="text-soft mt-8 mb-2 flex items-center gap-3 text-xs font-medium after:flex-1 after:border-t first:mt-2">
          {label}
        </p>
      );
    case "heading":
      return <h3 className={`mt-4 mb-1 font-semibold first:mt-1 ${HEADINGS[Math.min(depth, 3)]}`}>{runs}</h3>;
    case "code":
      return <pre className="bg-inset my-2 w-max min-w-full rounded-lg p-3 text-xs leading-5">{runs}</pre>;
    case "typed":
      return <pre className="text-xs leading-5 whitespace-pre-wrap">{runs}</pre>;
    case "quote":
      return <blockquote className="border-soft border-l-2 py-1 pl-3">{runs}</blockquote>;
    case "item":
      return (
        <p style={indent} className="my-0.5 flex gap-2">
          <span className="text-soft min-w-3 shrink-0 empty:hidden">{label}</span>
          <span className="min-w-0">{runs}</span>
        </p>
      );
    default:
      return (
        <p style={indent} className="my-2">
          {runs}
        </p>
      );
  }
}

function Table({ rows, quotes, target, claimed }: { rows: Piece[] } & Props) {
  const header = rows[0].kind === "header" ? rows[0] : undefined;
  const body = rows.slice(header ? 1 : 0);
  const headers = header?.cells.map(textOf) ?? [];
  const hasNumbers = rows.some((row) => row.label);
  const isQuoted = ({ cells }: Piece) => cells.flat().some((run) => run.marks.some((span) => span < quotes));
  // A header is cited with each row, and is marked only where it is the quote itself.
  const isHeaderQuoted = header?.cells.flat().some((run) => run.marks.includes(0));
  return (
    <table className="sheet">
      {header && (
        <thead>
          <tr>
            {hasNumbers && <td className="number">{header.label}</td>}
            {header.cells.map((runs, column) => (
              <th key={column} className={column ? undefined : "first"}>
                <Runs runs={runs} quotes={quotes} target={target} showsQuote={isHeaderQuoted} />
              </th>
            ))}
          </tr>
        </thead>
      )}
      <tbody>
        {body.map((row, index) => {
          const chosen = isQuoted(row) ? cellsClaimed(row.cells.map(textOf), headers, claimed) : [];
          return (
            <tr key={index} data-quoted={isQuoted(row) || undefined}>
              {hasNumbers && <td className="number">{row.label}</td>}
              {row.cells.map((runs, column) => (
                <td
                  key={column}
                  data-chosen={chosen.includes(column) || undefined}
                  className={column ? undefined : "first"}
                >
                  <Runs
                    runs={runs}
                    quotes={quotes}
                    target={target}
                    showsQuote={!chosen.length || chosen.includes(column)}
                  />
                </td>
              ))}
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}
