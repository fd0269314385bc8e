"""Names the file with the guards of a folder."""

from zlib import crc32


def prepared_name(folder: str) -> str:
    return f"{crc32(folder.encode(errors='replace')):08x}.json"
