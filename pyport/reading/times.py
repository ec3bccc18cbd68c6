"""The dates, timestamps and times that readr recognises.

Each parser gives ticks of its kind's dtype since 1970 or midnight, or `None`. The patterns are
possessive because readr never gives back what it has consumed.
"""

import re

from pyport.rbase.dates import days_since_1970

_DAY = 86_400
_MICRO = 1_000_000
# readr reads these with C's strtol and strtod, which pass over leading blanks.
_TWO = r"(?:[0-9]{2}|\s[0-9])"
_YEAR = r"(?:[0-9]{4})"
_SECONDS = r"(?>\s*(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"

DATE = re.compile(rf"\s*({_YEAR})[-/]({_TWO})[-/]({_TWO})\s*", re.ASCII)
TIME = re.compile(
    rf"\s*([0-9]{{1,2}}):({_TWO}):?+({_SECONDS})?+\s*([AaPp][Mm])?\s*",
    re.ASCII,
)
_TIMESTAMP = re.compile(
    rf"(?P<year>{_YEAR})(?P<dash>-?+)(?P<month>{_TWO})(?P=dash)(?P<day>{_TWO})"
    rf"(?:[T ](?P<hour>{_TWO}):?+(?P<minute>{_TWO}|[0-9])?+:?+(?P<second>{_SECONDS})?+"
    rf"(?:Z|(?P<sign>[-+]?+)(?P<zone_hour>{_TWO}):?+(?P<zone_minute>{_TWO}|[0-9])?+)?)?",
    re.ASCII,
)


def parse_date(text: str) -> int | None:
    found = DATE.fullmatch(text)
    return midnight(*found.groups()) if found else None


def parse_time(text: str) -> int | None:
    if not (found := TIME.fullmatch(text)):
        return None
    hour, minute, second = int(found[1]), int(found[2]), float(found[3] or 0)
    half = (found[4] or "").lower()
    if hour == 12:
        hour = 0 if half == "am" else 12
    elif half == "pm":
        hour += 12
    if minute > 59 or second >= 60:
        return None
    return (hour * 3600 + minute * 60 + int(second)) * _MICRO  # readr drops the fraction


def parse_datetime(text: str) -> int | None:
    if not (found := _TIMESTAMP.fullmatch(text)):
        return None
    part = found.groupdict("0")
    day = midnight(part["year"], part["month"], part["day"])
    hour, minute, second = int(part["hour"]), int(part["minute"]), float(part["second"])
    if day is None or hour > 23 or minute > 59 or second >= 61:
        return None
    zone = int(part["zone_hour"]) * 3600 + int(part["zone_minute"]) * 60
    whole = day + hour * 3600 + minute * 60 + (zone if part["sign"] == "-" else -zone)
    return whole * _MICRO + round(second * _MICRO)


def midnight(year: str, month: str, day: str) -> int | None:
    days = days_since_1970(int(year), int(month), int(day))
    return None if days is None else days * _DAY
