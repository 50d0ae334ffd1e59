"""Tells the documents of a folder from source code, its configuration and what is built from it."""

import re
import zipfile
from collections.abc import Callable, Collection
from pathlib import Path, PurePath
from typing import BinaryIO

from citewell.documents.formats import FORMATS
from citewell.language.words import word_set

SOURCE, CONFIGURATION = "source or build file", "configuration or data file"
GENERATED, OWN_OUTPUT = "package, build or test data folder", "filled questionnaire"

_SOURCES = word_set(
    """py pyi pyx pyc js jsx mjs cjs ts tsx vue svelte css scss sass less go rs java kt kts scala groovy class jar
    c h cc cpp cxx hpp cs fs vb swift m mm rb php pl pm lua r jl dart ex exs erl hs clj sh bash zsh ps1 bat sql tf
    proto o so"""
)
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|cargo\.toml|go\.mod|pom\.xml|build\.(?:gradle(?:\.kts)?|sbt)|gemfile"
    r"|composer\.json|cmakelists\.txt|mix\.exs|pubspec\.yaml|package\.swift|deno\.json|chart\.yaml|.*\.(?:csproj|sln)"
)
# These are no documents wherever they lie.
_TOOLS_OWN = re.compile(
    r"(?:package|composer|deno|.*[-.]lock|npm-shrinkwrap|[tj]sconfig(?:\..+)?|.*\.config|.*\.min|renovate)\.json"
    r"|(?:(?:docker-)?compose(?:\..+)?|pnpm-.+|mkdocs|_config|pubspec|codecov|.+-pipelines|appveyor)\.ya?ml|cmakelists\.txt"
)
_TEXT_FOR_TOOLS = re.compile(
    r"(?:(?:.+[-_])?requirements|constraints)(?:[-_.].+)?\.txt|(?:robots|runtime|conanfile)\.txt"
)
_DESCRIBES_AN_API = re.compile(r"(?:.+[-_.])?(?:openapi|swagger|asyncapi)(?:[-_.].+)?\.(?:json|ya?ml)")
_INSTALLED = re.compile(r"node_modules|bower_components|site-packages|__pycache__|.+\.(?:egg|dist)-info")
_BUILT = word_set(
    """build _build dist target out obj bin vendor third_party pods coverage htmlcov _site venv locale locales i18n l10n
    fixtures __fixtures__ __snapshots__ testdata test-data test_data"""
)
_OF_DOCUMENTS = word_set("doc docs documentation documents policies handbook")
_OF_ASSETS = word_set("assets static public icons img images res resources templates")
_FILLED = re.compile(rb'\W*"?totalQuestions"\s*:\s*\d+\s*,\s*"processedAt"')
_WITH_CELLS = re.compile(r"content\.xml|xl/(?:workbook|sharedStrings|worksheets/[^/]+)\.xml", re.IGNORECASE)
_OPENING_BYTES, _SHARED_BYTES, _MOST_PARTS = 50_000, 10_000_000, 200
_FEWEST_SOURCES = 3


def holds_code(name: str, files: Collection[str], *, is_under_code: bool) -> bool:
    """Whether a folder with these files is a project's, other than the one for its documents."""
    lowered = [file.lower() for file in files]
    if any(map(_MANIFEST.fullmatch, lowered)):
        return True
    if name.lower() in _OF_DOCUMENTS:
        return False
    suffixes = [_suffix(file) for file in lowered]
    sources = sum(suffix in _SOURCES for suffix in suffixes)
    # A script or two may well lie among documents.
    prose = sum(FORMATS.get(f".{suffix}") not in (None, "json", "yaml", "image") for suffix in suffixes)
    return (
        is_under_code or sources >= max(_FEWEST_SOURCES, prose) or ("py" in suffixes and "requirements.txt" in lowered)
    )


def is_generated(folder: str, *, is_in_code: bool) -> bool:
    path = Path(folder)
    if _INSTALLED.fullmatch(name := path.name.lower()) or (is_in_code and name in _BUILT):
        return True
    try:
        return (path / "pyvenv.cfg").exists() or (path / "conda-meta").exists()
    except OSError:
        return False


def kind_of(name: str, *, is_in_code: bool) -> str | None:
    """What a file is, if it is no document. `name` is its path within the folder that is ingested."""
    *folders, file = name.lower().split("/")
    format_name = FORMATS.get(f".{(suffix := _suffix(file))}")
    if format_name is None:
        return SOURCE if is_in_code or suffix in _SOURCES else None
    if _TOOLS_OWN.fullmatch(file):
        return CONFIGURATION
    if not is_in_code:
        return None
    if format_name in ("json", "yaml"):
        return None if _DESCRIBES_AN_API.fullmatch(file) else CONFIGURATION
    is_asset = format_name in ("image", "html") and not _OF_ASSETS.isdisjoint(folders)
    is_for_tools = _TEXT_FOR_TOOLS.fullmatch(file) or (format_name == "text" and "requirements" in folders[-1:])
    return CONFIGURATION if is_asset or is_for_tools else None


def is_own_output(name: str, opened: Callable[[], BinaryIO]) -> bool:
    """Its answers would come back as evidence for themselves. It is told by our headers, with no parsing."""
    if (format_name := FORMATS.get(PurePath(name).suffix.lower())) not in ("json", "csv", "xlsx", "ods"):
        return False
    from citewell.sheets.evidence import COLUMNS, HEADERS, SHEET

    try:
        with opened() as file:
            text = _cells_of(file) if format_name in ("xlsx", "ods") else file.read(_OPENING_BYTES).replace(b"\0", b"")
    except Exception:  # its reader will name the cause
        return False
    if format_name == "json":
        return bool(_FILLED.match(text))
    headers = sum(f">{header}<".encode() in text for header in HEADERS)
    has_sheet = headers >= (len(HEADERS) // 2 if f'name="{SHEET}'.encode() in text else len(HEADERS) - 1)
    return has_sheet or sum(title.encode() in text for title in COLUMNS.values()) > 1


def _cells_of(workbook: BinaryIO) -> bytes:
    """The XML of its sheets' names, their first rows, and the texts that they share."""
    found = bytearray()
    with zipfile.ZipFile(workbook) as package:
        for name in sorted(filter(_WITH_CELLS.fullmatch, package.namelist()))[:_MOST_PARTS]:
            with package.open(name) as part:
                found += part.read(
                    _SHARED_BYTES if name.lower() in ("xl/sharedstrings.xml", "content.xml") else _OPENING_BYTES
                )
    return bytes(found)


def _suffix(file: str) -> str:
    return file.rpartition(".")[2] if "." in file else ""
