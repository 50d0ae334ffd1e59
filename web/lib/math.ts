const CODE = /(```[\s\S]*?(?:```|$)|`[^`\n]+`)/;
// A lone $ opens a formula only if it hugs it and no digit follows its partner, so "$5 or $10" stays money.
const FORMULA =
  /\$\$([\s\S]+?)\$\$|\\\[([\s\S]+?)\\\]|\\\((.+?)\\\)|(?<!\\)\$(?=\S)((?:\\.|[^$\n\\])+)(?<=\S)\$(?!\d)/g;

/** Markdown in which every way that models mark mathematics has become the one that the renderer reads. */
export function withPlainMath(markdown: string) {
  const marked = (text: string) =>
    text.replace(
      FORMULA,
      (whole: string, double?: string, square?: string, round?: string, single?: string, at = 0) => {
        const formula = (double ?? square ?? round ?? single)!.trim();
        const standsAlone = /(^|\n)$/.test(text.slice(0, at)) && /^ *(\n|$)/.test(text.slice(at + whole.length));
        const isDisplayed = (double ?? square) !== undefined && standsAlone;
        return isDisplayed ? `$$\n${formula}\n$$` : `$$ ${formula.replaceAll("\n", " ")} $$`;
      },
    );
  return markdown
    .split(CODE)
    .map((piece, index) => (index % 2 ? piece : marked(piece)))
    .join("");
}
