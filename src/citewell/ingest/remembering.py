"""Settles which choices hold for an ingest: those that it is given, and those remembered for its folders."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from citewell.addresses import is_remote
from citewell.ingest.choices import Choice, Rules, handed_down, is_within, names, patterns_of
from citewell.ingest.moves import Move, identity_of, moves_to
from citewell.ingest.unrecorded import Unrecorded
from citewell.store.folders import Folder, collection_of, is_of_a_folder, moved_to
from citewell.store.shelf import Shelf
from citewell.unicode import well_formed


class Remembered:
    """The collection that `--docs` makes has no ingest of its own, so it follows the choices made in the others."""

    def __init__(self, shelf: Shelf, roots: Sequence[str], pages: Sequence[str], choice: Choice) -> None:
        self._shelf, self._roots, self._pages, self._choice = shelf, roots, pages, choice
        self._on_disk = [root for root in roots if not is_remote(root)]
        self._collection = shelf.folders.collection
        self._saved = shelf.folders.all()
        self._folders = {(folder.path, folder.origin): folder for folder in self._saved}
        others = shelf.folders.of_others() if is_of_a_folder(self._collection) else []
        self._others = [
            *{(each.path, each.origin): each for each in others if each.origin != self._collection}.values()
        ]
        self.notes: list[str] = []

    def rules(self) -> Rules:
        given = [folder for folder in self._given() if self._choice.include and folder.include]
        return Rules(self._settled().values(), given)

    def unrecorded(self) -> Unrecorded:
        folders = () if self._choice.has_patterns else self._settled().values()
        return Unrecorded(folders, self._roots, self._shelf.folders)

    def follow_moves(self, found: Collection[str], stored: Collection[str]) -> list[Move]:
        """Carries the choices along. Gives the moves that this collection's documents must follow."""
        files = self._shelf.folders.files(self._collection) if any(path not in found for path in stored) else {}
        moves = moves_to(self._on_disk, found, files, [*self._folders.values()])
        for move in moves:
            self._carry([*self._folders.values()], move, is_new=not any(is_within(path, move.new) for path in stored))
            for key in [key for key in self._folders if move.proof and is_within(key[0], move.old)]:
                left = self._folders.pop(key)
                if os.path.lexists(left.path):  # another folder has its name now, and the patterns are safer kept
                    self._folders[key] = left._replace(identity="")
            if move.proof:
                self.notes.append(f"{move.old} has moved to {move.new}.")
            elif not any(is_within(move.old, root) for root in self._roots):
                self.notes.append(
                    f"{move.old} is gone, or its drive is away, and {move.new} resembles it. Nothing was removed. "
                    f'If it has moved there, run: citewell docs remove "{move.old}" --collection "{self._collection}"'
                )
        return [move for move in moves if move.proof]

    def save(self) -> None:
        settled = {key: each for key, each in self._settled().items() if well_formed(each.path) == each.path}
        forgotten = [folder for folder in self._saved if (folder.path, folder.origin) not in settled]
        self._shelf.folders.save([folder for folder in settled.values() if folder not in self._saved], forgotten)

    def told(self, rules: Rules) -> list[str]:
        """What the report says of the patterns."""
        notes = []
        for folder in (each for each in rules.folders if patterns_of(each) and self._bears_on(each.path)):
            name = folder.origin or self._collection
            command = f'citewell ingest "{folder.path}" --forget-patterns' + f' -c "{name}"' * (name != "default")
            notes.append(f"Applied {patterns_of(folder)}, as remembered for {folder.path}. To clear them: {command}")
        globs = list[str]()
        for folder in self._given():
            globs += [
                *(folder.include if self._choice.include else ()),
                *(folder.exclude if self._choice.exclude else ()),
            ]
            before = self._folders.get((folder.path, ""), folder)
            dropped = before._replace(
                include=[glob for glob in before.include if glob not in folder.include],
                exclude=[glob for glob in before.exclude if glob not in folder.exclude],
            )
            notes += [f"No longer applied to {folder.path}: {patterns_of(dropped)}"] * bool(patterns_of(dropped))
        return notes + [f'Nothing matches "{glob}".' for glob in dict.fromkeys(globs) if glob not in rules.used]

    def _given(self) -> list[Folder]:
        given = []
        for path in *self._roots, *self._pages:
            before = self._folders.get((path, ""), Folder(path))
            if path in self._roots and (is_remote(path) or Path(path).is_dir()):
                given.append(self._choice.laid_over(before)._replace(identity=identity_of(path)))
            elif self._choice.encoding is not None:
                given.append(before._replace(encoding=self._choice.encoding))
        # A shell gives the files of a folder one by one, as in: citewell ingest docs/* --exclude private
        for root in map(Path, self._on_disk if len(self._on_disk) > 1 else ()):
            if any(names(glob, root.name) for glob in self._choice.exclude or ()):
                parent = self._folders.get((str(root.parent), ""), Folder(str(root.parent)))
                given.append(self._choice._replace(include=None, encoding=None).laid_over(parent))
        return given

    def _settled(self) -> dict[tuple[str, str], Folder]:
        settled = dict(self._folders)
        if self._choice.include == self._choice.exclude == ():
            settled = {key: each for key, each in settled.items() if not (each.origin and each.path in self._roots)}
        settled |= {(each.path, each.origin): each for each in self._others if self._bears_on(each.path)}
        if self._choice.encoding is not None:  # it is for every file of these folders
            below = {key: each for key, each in settled.items() if any(is_within(each.path, r) for r in self._roots)}
            settled |= {key: each._replace(encoding="") for key, each in below.items()}
        return settled | {(folder.path, ""): folder for folder in self._given()}

    def _bears_on(self, path: str) -> bool:
        return any(is_within(path, root) or is_within(root, path) for root in self._roots)

    def follow_others(self, found: Collection[str], *, is_new: bool) -> bool:
        """A folder may have moved since another collection chose its patterns, or since `--docs` last named it.

        Returns whether the collection that `--docs` had made for it has become this one.
        """
        if not is_of_a_folder(self._collection):
            return False
        folders = self._shelf.folders
        chosen = {
            each.origin
            for each in self._others
            if (patterns_of(each) or each.encoding) and not Path(each.path).exists()
        }
        mirrors = set(filter(is_of_a_folder, folders.other_collections() if is_new else ()))
        for name in *sorted(chosen - mirrors), *sorted(mirrors):
            theirs = [each for each in self._others if each.origin == name]
            for move in moves_to(
                self._on_disk, found, folders.files(name), [each._replace(origin="") for each in theirs]
            ):
                is_whole = (collection_of(Path(move.old)), collection_of(Path(move.new))) == (name, self._collection)
                # Approved answers go along, and two clients may have the very same files.
                if is_new and is_whole and move.proof == "identity":
                    self._shelf.take_over(name)
                    self._saved = folders.all()
                    self._folders = {(each.path, each.origin): each for each in self._saved} | self._folders
                    return True
                if is_new and is_whole:
                    self.notes.append(
                        f"{move.old} is gone, and {move.new} resembles it. Its history and approved answers are not "
                        f'used here. If it has moved, run: citewell export moved.citewell --docs "{move.old}", '
                        f'and then: citewell import moved.citewell --docs "{move.new}" --replace'
                    )
                self._carry(theirs, move, is_new=is_new)
        return False

    def _carry(self, folders: Sequence[Folder], move: Move, *, is_new: bool) -> None:
        """With no proof, only the exclusions go along, and only to a folder from which they can remove nothing."""
        if not (move.proof or is_new):
            return
        nearest_first = sorted(folders, key=lambda each: -len(each.path))
        for folder in (handed_down(each, move.old) for each in nearest_first):
            if path := moved_to(folder.path, move.old, move.new):
                there = self._folders.get((path, folder.origin), Folder(path, folder.origin))
                if move.proof:
                    there = there._replace(
                        include=there.include or folder.include,
                        encoding=there.encoding or folder.encoding,
                        unrecorded_until=there.unrecorded_until or folder.unrecorded_until,
                    )
                exclude = tuple(dict.fromkeys([*there.exclude, *folder.exclude]))
                self._folders[path, folder.origin] = there._replace(exclude=exclude, identity=identity_of(path))
