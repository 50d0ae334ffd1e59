"""The instructions for each judgement: citewell's own, or a user's file of the same name."""

from pathlib import Path

from citewell.documents.decoding import decode_text
from citewell.errors import DocumentError, UsageError


def load_prompts(overrides: Path | None) -> dict[str, str]:
    built_in = sorted(Path(__file__).parent.parent.glob("*/prompt_texts/*.txt"))
    prompts = {file.stem: file.read_text("utf-8").strip() for file in built_in}
    if overrides is None:
        return prompts
    names = ", ".join(f"{name}.txt" for name in prompts)
    if not overrides.is_dir():
        raise UsageError(f"CITEWELL_PROMPTS names {overrides}, which is no folder. Name one that holds any of {names}.")
    for file in sorted(overrides.iterdir()):
        if file.suffix.lower() not in (".txt", ".md") or file.name.lower().startswith((".", "readme")):
            continue
        if file.stem.lower() not in prompts:
            raise UsageError(f"{file} is not one of the prompts. Name it one of {names}, or move it away.")
        try:
            prompts[file.stem.lower()] = text = decode_text(file.read_bytes()).strip()
        except (DocumentError, OSError) as exc:
            raise UsageError(f"Cannot read the prompt {file}. Save it as UTF-8 text.") from exc
        if not text:
            raise UsageError(f"The prompt {file} is empty. Write its instructions, or delete it.")
    return prompts
