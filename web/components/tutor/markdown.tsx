import "katex/contrib/mhchem";
import "katex/dist/katex.min.css";
import ReactMarkdown, { type Components } from "react-markdown";
import rehypeHighlight from "rehype-highlight";
import rehypeKatex from "rehype-katex";
import remarkGfm from "remark-gfm";
import remarkMath from "remark-math";
import { withPlainMath } from "@/lib/math";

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
  h1: "h4",
  h2: "h4",
  h3: "h4",
};

/** HTML within the text is shown as text. */
export function Markdown({ text }: { text: string }) {
  return (
    <div className="prose max-w-none overflow-x-auto">
      <ReactMarkdown
        remarkPlugins={[
          [remarkGfm, { singleTilde: false }],
          [remarkMath, { singleDollarTextMath: false }],
        ]}
        rehypePlugins={[[rehypeKatex, { maxSize: 10, strict: false }], rehypeHighlight]}
        components={AS_TEXT}
      >
        {withPlainMath(text)}
      </ReactMarkdown>
    </div>
  );
}
