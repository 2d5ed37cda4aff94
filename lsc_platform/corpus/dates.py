"""The year of a date, however it is spelt. Periods are made of years, so day and month never matter."""

import re

_BC = re.compile(r"(?<![^\W\d])(B\.? ?C(\.? ?E)?|a\.? ?C|av\.? ?J\.?-?C|p\.? ?n\.? ?e|v\.? ?Chr)\b", re.IGNORECASE)
_AD = re.compile(r"(?<![^\W\d])(A\.? ?D|C\.? ?E)\b", re.IGNORECASE)
_SIGNED_YEAR = re.compile(r"([-−]?)(\d{1,4})(?:[.,]0+)?")
_EARLY_DATE = re.compile(r"([-−]\d{1,4}|\d{3})(?:-\d\d-\d\d|\s*[-–—/]\s*[-−]?\d{1,4})")
_COMPACT_DATE = re.compile(r"([12]\d{3})(?:0[1-9]|1[0-2])[0-3]\d(?:T\d+Z?)?")
_FOUR_DIGITS = re.compile(r"(?<![\d:+])(?<!:\d\d\.)([012]\d{3})(?!\d)")
_GROUPED_YEAR = re.compile(r"([12])[,.' \u00a0\u202f](\d{3})")
_YEAR_IN_NAME = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:(?:0[1-9]|1[0-2])[0-3]\d)?(?!\d)")
_BC_IN_NAME = re.compile(r"(?<!\d)(\d{1,4})[ _-]?BCE?(?![a-z])", re.IGNORECASE)


def parse_year(date: str) -> int | None:
    """The year, negative for BC; the first of a range; None where there is no digit ("n.d.").

    Raises ValueError where the digits do not settle the year, as in "01/02/24".
    """
    date = re.sub(r"(?i)^(ca?\.?|circa)\s*(?=-?\d)", "", date.strip(" \t[]?"))
    numbers = re.findall(r"\d+", date)
    if not numbers:
        return None
    if match := _SIGNED_YEAR.fullmatch(date):
        return -int(match[2]) if match[1] else int(match[2])
    is_century = re.search(r"\d(st|nd|rd|th)\b.*\bc(ent)?", date, re.IGNORECASE)
    if (era := _BC.search(date) or _AD.search(date)) and not is_century:
        before = date[: era.start()].rstrip(" ,.")
        match = re.search(r"(\d+)(?:\s*[-–—]\s*\d+)?$", before)
        return int(match[1] if match else numbers[0]) * (-1 if era.re is _BC else 1)
    if match := _EARLY_DATE.fullmatch(date):
        return int(match[1].replace("−", "-"))
    if match := _GROUPED_YEAR.fullmatch(date):
        return int(match[1] + match[2])
    if match := _COMPACT_DATE.fullmatch(date) or _FOUR_DIGITS.search(date):
        return int(match[1])
    raise ValueError(f'the year of "{date[:60]}" is unclear. Write it with four digits, like 1924-02-01 or 1924')


def date_in_name(name: str) -> str:
    """The year that a file's path states, its own name first; "" if there is none."""
    for part in reversed(name.split("/")):
        if match := _BC_IN_NAME.search(part):
            return f"{match[1]} BC"
        years = _YEAR_IN_NAME.findall(part)
        if len(set(years)) > 1 and not re.search(rf"{years[0]}[-–]{years[1]}", part):
            raise ValueError(
                f"the name holds the years {years[0]} and {years[1]}. Rename it, or date it in a `metadata` table"
            )
        if years:
            return str(years[0])
    return ""
