const CODE = /(```[\s\S]*?(?:```|$)|`[^`\n]+`)/;
const FORMULA = new RegExp(
  [
    /\$\$([\s\S]+?)\$\$|\\\[([\s\S]+?)\\\]|(\\begin\{\w+\*?\}[\s\S]+\\end\{\w+\*?\})/,
    /\\\((.+?)\\\)/,
    // A lone $ must hug its formula, and no digit may follow its partner, so that "$5 or $10" stays money.
    /(?<!\\)\$(?=\S)((?:\\.|[^$\n\\])+)(?<=\S)\$(?!\d)/,
    /(?<!\\)\$ ([^$\n]*[\\^=_][^$\n]*) \$(?!\s?\d)/,
  ]
    .map((pattern) => pattern.source)
    .join("|"),
  "g",
);
const DISPLAYED_FORMS = 3;

function marked(text: string) {
  let result = "";
  let end = 0;
  for (const found of text.matchAll(FORMULA)) {
    const form = found.findIndex((group, at) => at > 0 && group !== undefined);
    const formula = found[form].trim();
    result += text.slice(end, found.index);
    end = found.index + found[0].length;
    const standsAlone = /(^|\n)$/.test(text.slice(0, found.index)) && /^ *(\n|$)/.test(text.slice(end));
    // In a table, a bar would end the cell.
    const inline = formula.replaceAll("\n", " ").replaceAll("\\|", "\\Vert ").replaceAll("|", "\\vert ");
    result += form <= DISPLAYED_FORMS && standsAlone ? `$$\n${formula}\n$$` : `$$ ${inline} $$`;
  }
  return result + text.slice(end);
}

/** Markdown in which every way that models mark mathematics has become the one that the renderer reads. */
export function withPlainMath(markdown: string) {
  return markdown
    .split(CODE)
    .map((piece, index) => (index % 2 ? piece : marked(piece)))
    .join("");
}
