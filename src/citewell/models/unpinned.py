"""Recognises what was made from the default models while their names had no revision."""

import hashlib
from functools import cache
from pathlib import Path

# The revisions that the bare names stood for, each with the digest of its 8-bit copy. These never change.
DIGESTS = {
    "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9": "18d583e266bee7c0",
    "cross-encoder/ms-marco-MiniLM-L6-v2@233902d25c440f23af6f7d6e94d2946bac0bee0a": "6c084513ecd8a97c",
    "deepset/tinyroberta-squad2@12b287c9df677e28b07f0a023850dba68c997dbf": "be22f63d1466dc9e",
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli@6f5cf0a2b59cabb106aca4c287eed12e357e90eb": "71db1f34dd70b70b",
}
# The weights open with the words' own vectors, which any training changes. The rest is rounded as the processor allows.
_COMPARED_BYTES = 1 << 22


@cache
def is_copy_of(folder: Path, exact_name: str) -> bool:
    try:
        with (folder / "weights.bin").open("rb") as weights:
            parts = (folder / "config.json").read_bytes(), (folder / "tokenizer.json").read_bytes()
            digest = hashlib.sha256(b"".join(parts) + weights.read(_COMPARED_BYTES)).hexdigest()
    except OSError:
        return False
    return digest[:16] == DIGESTS.get(exact_name)
