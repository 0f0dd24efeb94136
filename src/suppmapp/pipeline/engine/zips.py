"""Zip archives. Through zipfile, storing a small result would take longer than making it."""

import struct
import zipfile
from collections.abc import Iterable
from typing import Any

from isal import isal_zlib

# In bytes. Larger members are indexes and rankings, which are read often.
_WORTH_COMPRESSING = range(1153, 2**22)
# From PKWARE's APPNOTE, 4.3 and 4.5.3. Sizes and offsets always take their 64-bit form.
_VERSION, _YEAR_1980, _IN_EXTRA, _RAW_DEFLATE = 45, 0x21, 0xFFFFFFFF, -15
_ABOUT = struct.Struct("<5H3L2H")


def packed(members: Iterable[tuple[str, Any]], comment: bytes) -> list[Any]:
    """Return the archive in pieces, since joining them would copy an index once more."""
    body, directory, offset = list[bytes](), [], 0
    for name, content in members:
        method, stored, named = zipfile.ZIP_STORED, content, name.encode("ascii")
        if len(content) in _WORTH_COMPRESSING:
            method, stored = zipfile.ZIP_DEFLATED, isal_zlib.compress(content, 1, _RAW_DEFLATE)
        facts = _VERSION, 0, method, 0, _YEAR_1980, isal_zlib.crc32(content), _IN_EXTRA, _IN_EXTRA
        sizes = len(content), len(stored)
        local = b"PK\3\4" + _ABOUT.pack(*facts, len(named), 20) + named
        body += local, struct.pack("<2H2Q", 1, 16, *sizes), stored
        central = struct.pack("<4sH", b"PK\1\2", _VERSION) + _ABOUT.pack(*facts, len(named), 28)
        central += struct.pack("<3H2L", 0, 0, 0, 0, _IN_EXTRA) + named
        directory.append(central + struct.pack("<2H3Q", 1, 24, *sizes, offset))
        offset += len(local) + 20 + len(stored)
    count, size = len(directory), sum(map(len, directory))
    where = count, count, size, offset
    end = struct.pack("<4sQ2H2L4Q", b"PK\6\6", 44, _VERSION, _VERSION, 0, 0, *where)
    end += struct.pack("<4sLQL", b"PK\6\7", 0, offset + size, 1)
    end += struct.pack("<4s4H2LH", b"PK\5\6", 0, 0, *where[:3], _IN_EXTRA, len(comment))
    return [*body, *directory, end, comment]


def unpacked(whole: bytes) -> tuple[dict[str, memoryview], bytes]:
    """Return the members and the comment of what `packed`, or zipfile, wrote to a file."""
    members, at, view = {}, 0, memoryview(whole)
    while whole.startswith(b"PK\3\4", at):
        _, _, method, _, _, checksum, size, _, named, extra = _ABOUT.unpack_from(whole, at + 4)
        at += 4 + _ABOUT.size + named
        if size == _IN_EXTRA:
            (size,) = struct.unpack_from("<Q", whole, at + 12)
        name, content = whole[at - named : at].decode(), view[at + extra : at + extra + size]
        if method != zipfile.ZIP_STORED:
            content = memoryview(isal_zlib.decompress(content, _RAW_DEFLATE))
        if isal_zlib.crc32(content) != checksum:
            raise zipfile.BadZipFile(f"bad checksum of {name}")
        members[name], at = content, at + extra + size
    if not whole.startswith((b"PK\1\2", b"PK\6\6", b"PK\5\6"), at):
        raise zipfile.BadZipFile("a member is missing")
    return members, whole[whole.rindex(b"PK\5\6", at) + 22 :]
