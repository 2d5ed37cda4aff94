"""A source's `name_pattern`, such as "{country}_{session}_{year}", which takes metadata from the parts of a path."""

import re
from functools import cache

_PART = re.compile(r"\{([^{}]*)\}")
_PACKED = re.compile(r"\.(gz|bz2|xz)$", re.IGNORECASE)
_SUFFIX = re.compile(r"\.[a-z]\w{1,6}?(\.(gz|bz2|xz))?$", re.IGNORECASE)
_MOST_PARTS = 8


@cache
def compile_pattern(pattern: str) -> tuple[re.Pattern[str], list[str]]:
    """What the end of a path must match, and the column of each of its groups."""
    pieces = _PART.split(pattern.replace("*", "{}"))
    literals, columns = pieces[::2], [column.strip() for column in pieces[1::2]]
    named = [column for column in columns if column]
    if not named or any(brace in "".join(literals) for brace in "{}") or len(columns) > _MOST_PARTS:
        raise ValueError(f'put 1 to {_MOST_PARTS} columns in braces, as in "{{country}}_{{session}}_{{year}}"')
    if len(set(named)) < len(named) or not all(literals[1:-1]):
        raise ValueError('name each part once, and write what stands between them, as in "{country}_{year}"')
    body = "([^/]+?)".join(map(re.escape, literals))
    return re.compile(f"(?:.*/)?{body}", re.IGNORECASE), columns


def parts_of(path: str, pattern: str) -> dict[str, str] | None:
    """None if the path does not fit. The pattern may leave out its suffix."""
    expression, columns = compile_pattern(pattern)
    match = expression.fullmatch(_SUFFIX.sub("", path)) or expression.fullmatch(_PACKED.sub("", path))
    return {column: part for column, part in zip(columns, match.groups(), strict=True) if column} if match else None
