/** What an answer says, and what it was asked. They tell which cell of a quoted row it rests on. */
export interface Claimed {
  said: string;
  asked: string;
}

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+(?:[.,]\p{N}+)*/gu) ?? [];
const holds = (text: string, cell: string) => ` ${wordsOf(text).join(" ")} `.includes(` ${wordsOf(cell).join(" ")} `);

/** The cells whose values the answer gives. Of equal ones, that whose header is nearest to what was asked. */
export function cellsClaimed(cells: string[], headers: string[], claimed?: Claimed): number[] {
  if (!claimed) return [];
  const { said, asked } = claimed;
  const given = [...cells.keys()].filter((at) => wordsOf(cells[at]).length && holds(said, cells[at]));
  const news = given.filter((at) => !holds(asked, cells[at]));
  const fit = (at: number) =>
    wordsOf(headers[at] ?? "").reduce((sum, word) => sum + (holds(`${asked} ${said}`, word) ? 1 : -0.1), 0);
  const isOutdone = (at: number, other: number) =>
    holds(cells[other], cells[at]) && (holds(cells[at], cells[other]) ? fit(other) > fit(at) : true);
  return news.filter((at) => !news.some((other) => other !== at && isOutdone(at, other)));
}
