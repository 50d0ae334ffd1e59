import { Shown } from "@/components/inline";
import { cellsClaimed, type Claimed } from "@/lib/cells";
import { piecesOf } from "@/lib/math";

const MOST_COLUMNS = 4;
const MOST_TURNED = 12;
const MARKDOWN_MARKS =
  /!?\[([^[\]]*)\]\([^()]*\)|(?<![\w)])\*{1,3}(?=\S)|(?<=\S)\*{1,3}(?![\w(])|^#{1,6} |^(?:> ?)+|<\/?(?:a|b|br|code|em|i|strong)\b[^<>]*>/gm;

export const isRow = (text: string) => /^(?:\s*\|.*\|)+\s*$/.test(text);

const decoded = (entity: string) => new DOMParser().parseFromString(entity, "text/html").body.textContent || " ";

/** A line that goes on in lower case was only wrapped. */
function unwrapped(text: string) {
  return text.replace(/\s*\n\s*(?=\p{Ll}{2})/gu, " ").replace(/\n\s*\n/g, "\n");
}

/** A quote may start inside a displayed formula, and so lack its dollar signs. */
function withBareFormulas(text: string) {
  const isProse = (line: string) =>
    /(?<![\\\w])[a-z]{2,} [a-z]{2,} [a-z]{2,}/i.test(line.replace(/\\text\{.*?\}/g, ""));
  const marked = (line: string) => (isProse(line) ? line : `\\(${line}\\)`);
  const pieces = piecesOf(text).map(({ kind, source }) =>
    kind === "text" ? source.replace(/^(?=.*=).*\\[a-z]{2,}[{_^].*$/gm, marked) : source,
  );
  return piecesOf(pieces.join(""));
}

/** Markdown loses its marks. Any other text stays as it is. */
function tidied(text: string, source: string) {
  if (!/\.(mdx?|markdown)$/i.test(source)) return unwrapped(text);
  return withBareFormulas(text).map((piece, index) =>
    piece.kind === "text" ? (
      unwrapped(piece.source.replace(MARKDOWN_MARKS, "$1").replace(/&#?\w{2,31};/g, decoded))
        .split("~~")
        .map((part, at) => (at % 2 ? <s key={`${index} ${at}`}>{part}</s> : part))
    ) : (
      <Shown key={index} piece={piece} />
    ),
  );
}

interface Props {
  text: string;
  source: string;
  /** The part of the text to highlight. */
  marked?: string;
  claimed?: Claimed;
}

/** A quote as its document shows it, with rows as a table. */
export function QuoteText({ text, source, marked, claimed }: Props) {
  const stretches = text.split(/((?:^[ \t]*\|.*\|[ \t]*(?:\n|$))+)/m);
  return stretches.map((stretch, index) => {
    if (index % 2) return <Rows key={index} text={stretch} source={source} marked={marked} claimed={claimed} />;
    if (!stretch.trim()) return null;
    const at = marked ? stretch.lastIndexOf(marked) : -1;
    return (
      <q key={index} className="block whitespace-pre-line">
        {tidied(at < 0 ? stretch.trim() : stretch.slice(0, at), source)}
        {at >= 0 && <mark>{tidied(marked!, source)}</mark>}
        {at >= 0 && tidied(stretch.slice(at + marked!.length).trimEnd(), source)}
      </q>
    );
  });
}

function Rows({ text, source, marked, claimed }: Props) {
  const lines = text.split("\n").filter((line) => /[^\s|:-]/.test(line));
  const rows = lines.map((line) =>
    line
      .trim()
      .slice(1, -1)
      .split(/(?<!\\)\|/)
      .map((cell) => cell.trim().replaceAll("\\|", "|")),
  );
  const chosen = rows.map((row, at) => (at || rows.length === 1 ? cellsClaimed(row, rows[0], claimed) : []));
  const width = Math.max(...rows.map((row) => row.length), 0);
  // Of a wide table, only the first columns and those that answer.
  const isCut = width > MOST_COLUMNS && chosen.flat().length > 0;
  const isKept = (column: number) => !isCut || column < 2 || chosen.flat().includes(column);
  const columns = [...Array(width).keys()].filter((column) => isKept(column) || isKept(column - 1));
  const cells = rows.map((row, at) =>
    columns.map((column) => (
      <td key={`${at} ${column}`} className="border-line border px-2 py-1 align-top">
        {!isKept(column) ? (
          "…"
        ) : chosen[at].includes(column) || marked?.trim() === lines[at].trim() ? (
          <mark>{tidied(row[column] ?? "", source)}</mark>
        ) : (
          tidied(row[column] ?? "", source)
        )}
      </td>
    )),
  );
  // One wide row reads better down than across.
  const isTurned = !isCut && rows.length <= 2 && width > MOST_COLUMNS && width <= MOST_TURNED;
  return (
    <div tabIndex={0} className="overflow-x-auto rounded">
      <table className="my-1 text-left">
        <tbody>
          {(isTurned ? columns.map((column) => cells.map((row) => row[column])) : cells).map((row, at) => (
            <tr key={at}>{row}</tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
