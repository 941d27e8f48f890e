"""The yardstick for speed: the least that a Python program can do with an ibnetdiscover dump.

python benchmarks/baseline.py DUMP

It reads the file, finds every record and every port line with one regular expression, and lists each switch's cables.
It checks nothing. Making it quicker or slower changes what every ratio in docs/reference/performance.md means.
"""

import re
import sys
from pathlib import Path

LINE = re.compile(
    r"""
    ^(?: \[(\d+)\] [^"\n]* "([^"]*)" [^"\n]* "(.*)"    # A port, and the id and the description of its peer.
       | (?:Switch|Ca) \s [^"\n]* "(S-\w+)?            # The start of a record, with its id if it is a switch's.
    )""",
    re.MULTILINE | re.VERBOSE,
)


def cables_by_switch(dump: str) -> dict[str, list[tuple[str, str]]]:
    switches: dict[str, list[tuple[str, str]]] = {}
    switch = ""
    for port, peer, description, record in LINE.findall(dump):
        if not port:
            switch = record
        elif switch:
            switches.setdefault(switch, []).append((peer, description))
    return switches


if __name__ == "__main__":
    found = cables_by_switch(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(f"{len(found)} switches, {sum(map(len, found.values()))} ports with a cable")
