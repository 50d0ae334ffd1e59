"""Builds Outlook files: folders and streams in a compound file ([MS-CFB]), holding properties ([MS-OXMSG])."""

import struct
from datetime import UTC, datetime

_END, _NONE, _SECTOR, _SMALL_SECTOR, _SMALL_BELOW = 0xFFFFFFFE, 0xFFFFFFFF, 512, 64, 4096


def folder(properties, header_bytes=8, code_page=None, **folders):
    """A text is stored in `code_page`, or else as Unicode. A dict is an embedded mail."""
    entries, table = {f"__{name}": each for name, each in folders.items()}, bytes(header_bytes)
    for key, value in properties.items():
        if isinstance(value, datetime):
            ticks = int((value - datetime(1601, 1, 1, tzinfo=UTC)).total_seconds()) * 10**7
            table += struct.pack("<HHIQ", 0x40, key, 6, ticks)
        elif isinstance(value, int):
            table += struct.pack("<HHIQ", 3, key, 6, value)
        elif isinstance(value, str):
            entries[f"__substg1.0_{key:04X}001{'E' if code_page else 'F'}"] = value.encode(code_page or "utf-16-le")
        else:
            entries[f"__substg1.0_{key:04X}{'000D' if isinstance(value, dict) else '0102'}"] = value
    return entries | {"__properties_version1.0": table}


def message(properties, recipients=(), attachments=(), code_page=None, header_bytes=32):
    inner = {f"recip_version1.0_#{at:08X}": folder(each, 8, code_page) for at, each in enumerate(recipients)}
    inner |= {f"attach_version1.0_#{at:08X}": folder(each, 8, code_page) for at, each in enumerate(attachments)}
    return folder({0x1A: "IPM.Note"} | properties, header_bytes, code_page, **inner)


def compound_file(root):
    large, small, entries = _Sectors(_SECTOR), _Sectors(_SMALL_SECTOR), []

    def add(name, content, sibling):
        child, start, size = _NONE, _END, 0
        if isinstance(content, dict):
            for each in sorted(content, key=lambda each: (len(each), each.upper()), reverse=True):
                child = add(each, content[each], child)
        else:
            start, size = (small if len(content) < _SMALL_BELOW else large).add(content), len(content)
        entries.append([name, 1 if isinstance(content, dict) else 2, sibling, child, start, size])
        return len(entries)

    add("Root Entry", root, _NONE)
    *_, child, _, _ = entries.pop()
    entries.insert(0, ["Root Entry", 5, _NONE, child, large.add(small.data), len(small.data)])
    directory = large.add(b"".join(_entry(*each) for each in entries))
    small_table, small_tables = large.add(small.table()), len(small.table()) // _SECTOR
    tables = [*range(len(large.chain), len(large.chain) + len(large.chain) // 127 + 1)]
    large.chain += [0xFFFFFFFD] * len(tables)
    counts = len(tables), directory, 0, _SMALL_BELOW, small_table, small_tables, _END, 0
    header = struct.pack("<8s16x5H10x8I", bytes.fromhex("d0cf11e0a1b11ae1"), 0x3E, 3, 0xFFFE, 9, 6, *counts)
    return (header + struct.pack(f"<{len(tables)}I", *tables)).ljust(_SECTOR, b"\xff") + large.data + large.table()


def _entry(name, kind, sibling, child, start, size):
    written = name.encode("utf-16-le")
    return struct.pack("<64sH2B3I36xIQ", written, len(written) + 2, kind, 1, _NONE, sibling, child, start, size)


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.chain = size, b"", []

    def add(self, content):
        first, count = len(self.chain), -(-len(content) // self.size)
        self.data += content.ljust(count * self.size, b"\0")
        self.chain += [*range(first + 1, first + count), _END][:count]
        return first if count else _END

    def table(self):
        return struct.pack(f"<{len(self.chain)}I", *self.chain) + b"\xff" * (-len(self.chain) * 4 % _SECTOR)
