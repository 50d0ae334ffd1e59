const CODE = /(?<fence>```|~~~)[\s\S]*?(?:\k<fence>|$)|``[^\n]+?``|`[^`\n]+`/;
const FORMULAS = [
  /\$\$(?<dollars>[\s\S]+?)\$\$/,
  /\\{1,2}\[(?<brackets>[\s\S]+?)\\{1,2}\]/,
  /(?<bare>\\begin\{(?<environment>\w+\*?)\}[\s\S]+?\\end\{\k<environment>\})/,
  /\\{1,2}\((?<round>[\s\S]+?)\\{1,2}\)/,
  // A lone $ must hug its formula, and no digit may follow its partner, so that "$5 or $10" stays money.
  // So does "$10 or 5$".
  /(?<!\\)\$(?! |\d[\d.,]* [^$\n\\^=_]*[a-z]{2} \d+\$)(?<lone>(?:\\.|[^$\n\\])+)(?<! )\$(?!\d)/,
  /(?<!\\)\$ (?<spaced>[^$\n]*[\\^=_][^$\n]*) \$(?!\s?\d)/,
];
const FOUND = new RegExp([`(?<code>${CODE.source})`, ...FORMULAS.map((each) => each.source)].join("|"), "g");
const NEEDS_A_LINE = /\\begin\{(?:align|equation|gather|eqnarray|multline|alignat|flalign)\*?\}|\\tag/;
const LOST: Record<string, string> = { "\f": "\\f", "\b": "\\b", "\t": "\\t", "\r": "\\r" };

export interface Piece {
  kind: "text" | "code" | "formula";
  source: string;
  tex?: string;
  isDisplayed?: boolean;
}

/** LaTeX as KaTeX takes it. */
function texOf(found: string, source: string) {
  // Some sites want each backslash doubled, and each underscore escaped.
  const tex = source.startsWith("\\\\") ? found.replace(/\\([\\_*])/g, "$1") : found;
  return (
    tex
      .replace(/\n[ \t]*(?:> ?)+/g, "\n")
      // In JSON, \frac with one backslash arrives as a control character.
      .replace(/[\f\b\t\r](?=[a-z])/g, (lost) => LOST[lost])
      .replace(/\\label\{[^{}]*\}/g, "")
      .replace(/(\\(?:begin|end))\{(?:eqnarray|flalign)\*?\}/g, "$1{aligned}")
      .replace(/(\\(?:begin|end))\{multline\*?\}/g, "$1{gathered}")
      .replace(/(?<!\\)%/g, "\\%")
  );
}

/** A text as its prose, its code and its formulas, however models and note-takers mark those. */
export function piecesOf(text: string): Piece[] {
  const pieces: Piece[] = [];
  let end = 0;
  for (const { 0: source, index, groups = {} } of text.matchAll(FOUND)) {
    const { code, dollars, brackets, bare, round, lone, spaced } = groups;
    const tex = dollars ?? brackets ?? bare ?? round ?? lone ?? spaced;
    // "$HOME/$USER" is no formula, and "\[1\]" is a reference in escaped brackets.
    if (
      (lone && /\w/.test(text[index + source.length] ?? "") && /[^\w})]$/.test(lone)) ||
      /^[\d, ]+$/.test(brackets ?? "")
    )
      continue;
    pieces.push({ kind: "text", source: text.slice(end, index) });
    end = index + source.length;
    const standsAlone =
      /(^|\n)[\s>]*$/.test(text.slice(Math.max(index - 40, 0), index)) &&
      /^[ .,]*(\n|$)/.test(text.slice(end, end + 40));
    const isDisplayed =
      !code && (NEEDS_A_LINE.test(tex) || (!(round ?? lone ?? spaced) && (standsAlone || tex.includes("\n"))));
    pieces.push(code ? { kind: "code", source } : { kind: "formula", source, tex: texOf(tex, source), isDisplayed });
  }
  return [...pieces, { kind: "text", source: text.slice(end) }];
}
