const HELP = [
  ["A", "approve, and go on"],
  ["O", "next open row"],
  ["J K", "down, up"],
  ["E", "edit"],
  ["Esc", "stop editing"],
  ["Y N", "yes, no"],
  ["1 2 3", "use a sentence"],
  ["U", "undo"],
  ["/", "search"],
];

export function KeyHelp() {
  return (
    <p className="text-soft hidden flex-wrap gap-x-4 gap-y-1 px-1 text-xs lg:flex">
      {HELP.map(([keys, meaning]) => (
        <span key={keys} className="space-x-1">
          {keys.split(" ").map((key) => (
            <kbd key={key}>{key}</kbd>
          ))}
          <span>{meaning}</span>
        </span>
      ))}
    </p>
  );
}
