import type { Element, ElementContent, Root } from "hast";
import ReactMarkdown, { type Components } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import remarkGfm from "remark-gfm";
import { Formula } from "@/components/inline";
import { piecesOf, type Piece } from "@/lib/math";

const STAND_IN = /\uE000(\d+)\uE001/g;
// The stars of 3*4*5 and 2**10 are no emphasis.
const OPERATOR = /(?<=[\d)])\*\*(?=[\d(])|(?<=\b[a-z])\*\*(?=\d)|(?<=[\w)\]])\*(?=[\w(])/g;

// Nothing checks a model's addresses, and an image would be fetched unasked. So both are shown as text.
const AS_TEXT: Components = {
  a: ({ href, children }) =>
    href && href !== children ? (
      <>
        {children} ({href})
      </>
    ) : (
      children
    ),
  img: ({ alt }) => `[image${alt ? `: ${alt}` : ""}]`,
  code: ({ className, children }) => <code className={className}>{children}</code>,
  pre: ({ children }) => <pre tabIndex={0}>{children}</pre>,
  h1: "h4",
  h2: "h4",
  h3: "h4",
};

/** Markdown never sees a formula, so none is harmed by the list, the quotation or the table that it stands in. */
function withStandIns(text: string) {
  const held: Piece[] = [];
  const hold = (piece: Piece) => `\uE000${held.push(piece) - 1}\uE001`;
  const pieces = piecesOf(text.replace(/[\uE000\uE001]/g, "")).map((piece) => {
    const math = /^```math\n([\s\S]*?)```$/.exec(piece.source);
    if (math) return hold({ ...piece, kind: "formula", tex: math[1], isDisplayed: true });
    if (piece.kind === "text") return piece.source.replace(OPERATOR, (source) => hold({ kind: "text", source }));
    return piece.kind === "code" ? piece.source : hold(piece);
  });
  return { markdown: pieces.join(""), held };
}

function putBack(node: Root | Element, held: Piece[]) {
  const isCode = node.type === "element" && node.tagName === "code";
  node.children = node.children.flatMap((child) => {
    if (child.type === "element") putBack(child, held);
    if (child.type !== "text" && (child.type as string) !== "raw") return child as ElementContent;
    return (child as { value: string }).value.split(STAND_IN).map((value, at): ElementContent => {
      if (at % 2 && !isCode && held[+value].tex)
        return { type: "element", tagName: "var", properties: { id: value }, children: [] };
      return { type: "text", value: at % 2 ? held[+value].source : value };
    });
  });
}

/** HTML within the text is shown as text. */
export function Markdown({ text }: { text: string }) {
  const { markdown, held } = withStandIns(text);
  return (
    <div className="prose max-w-none">
      <ReactMarkdown
        remarkPlugins={[[remarkGfm, { singleTilde: false }]]}
        rehypePlugins={[() => (tree: Root) => putBack(tree, held), rehypeHighlight]}
        components={{ ...AS_TEXT, var: ({ id }) => <Formula piece={held[Number(id)]} /> }}
      >
        {markdown}
      </ReactMarkdown>
    </div>
  );
}
