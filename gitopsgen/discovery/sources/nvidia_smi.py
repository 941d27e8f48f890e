"""Source `nvidiaSmi`: NVLink domains from what `nvidia-smi` prints on each host."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gitopsgen.discovery.answers import Answer, SeenPlace
from gitopsgen.discovery.context import Context, Reply
from gitopsgen.errors import DiscoveryError
from gitopsgen.formats import hostlist
from gitopsgen.formats.text import check_lines
from gitopsgen.model.observation import Finding
from gitopsgen.model.spec.sources.nvidia_smi import NvidiaSmiSource

_QUERY = "`nvidia-smi --query-gpu=fabric.clusterUuid,fabric.cliqueId,fabric.status --format=csv`"
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NONE = re.compile(r"\[?(n/a|not supported)\]?")
# Looser than a reading, so that a damaged row is reported and not passed over like a login banner.
_ROW = re.compile(r'(^|[,;\t])[ "]*([0-9a-f]{8}-[0-9a-f-]*|\[?(n/a|not supported)\]?)[ "]*($|[,;\t])', re.IGNORECASE)
_FIELD = re.compile(r"(cluster ?uuid|clique ?id) *:(.*)", re.IGNORECASE)
_STATUS = re.compile(r"status *:(.*)", re.IGNORECASE)
_STARTING = re.compile(r'(^state *:|^|[,;\t])[ "]*(in progress|not started)[ "]*($|[,;\t])', re.IGNORECASE)
_HOSTS = r"\w[\w.,\[\]-]*"
_PREFIX = re.compile(rf'"?({_HOSTS}):(?:\s+|$)(.*)')
_GATHERED = re.compile(rf"({_HOSTS})(?: \(\d+\))?")
_EXTENSION = re.compile(r"\.(txt|csv|tsv|log|out)$", re.IGNORECASE)
_NOT_HOSTS = ("clush", "Warning")
_START = 1024**2  # Characters: room for the whole output of several hosts.


class Line(NamedTuple):
    where: str
    text: str


class _Reading(NamedTuple):
    """One GPU's values, in lower case."""

    where: str
    uuid: str
    clique: str
    status: str | None = None
    """None if the query did not ask for it."""


class _UnreadableError(Exception):
    """One host's output gives no answer. That must not cost the other hosts theirs."""


def read(options: NvidiaSmiSource, context: Context) -> Answer:
    answer, faults = Answer(), {}
    for host, lines in _outputs(options, context).items():
        try:
            answer.places[host] = SeenPlace(domain=_domain(lines))
        except _UnreadableError as error:
            faults[host] = str(error)
    if not answer.places:
        raise DiscoveryError(*list(faults.values())[:5], f"no host gives an answer. Save the output of {_QUERY}.")
    for host, fault in faults.items():
        answer.findings.append(Finding("nvidia-smi", f"{fault}; the last domain, if any, stays", (host,)))
    if not any(seen.domain for seen in answer.places.values()):
        message = "source nvidiaSmi finds no NVLink domain: every ClusterUUID is N/A or all zeros"
        answer.findings.append(Finding("unmatched", message))
    return answer


def shows_only_domains(_replies: object, _nodes: object) -> bool:
    return True


def _outputs(options: NvidiaSmiSource, context: Context) -> dict[str, list[Line]]:
    files = context.files_matching(options.file)
    outputs: defaultdict[str, list[Line]] = defaultdict(list)
    owners: dict[str, str] = {}
    for reply in map(context.read, files) if files else context.replies(options):
        # The whole of `nvidia-smi -q` from many hosts may be longer than the limit, and then shows it at its start.
        if len(reply.text) > _START and not _by_host(_lines(reply.name, reply.text[:_START].rpartition("\n")[0])):
            check_lines(reply.text, reply.name)
        lines = _lines(reply.name, reply.text)
        if named := _by_host(lines):
            for host, own in named.items():
                outputs[host] += own
        elif files:
            host = _EXTENSION.sub("", posixpath.basename(reply.name))
            if (first := owners.setdefault(host, reply.name)) != reply.name:
                raise DiscoveryError(
                    f'{reply.name}: {first} is named after "{host}" too. Name each file after its host.'
                )
            outputs[host] += lines
        else:
            raise DiscoveryError(_nameless(reply))
    return outputs


def _lines(name: str, text: str) -> list[Line]:
    return [Line(f"{name}:{at}", line.strip()) for at, line in enumerate(text.split("\n"), 1)]


def _nameless(reply: Reply) -> str:
    said = (reply.warnings.strip() or reply.text.strip()).partition("\n")[0][:200]
    return (
        f'{reply.name}: no line has "HOST: " and a reading{f" ({said})" if said else ""}. '
        f"Run {_QUERY} through clush or pdsh."
    )


def _by_host(lines: Sequence[Line]) -> dict[str, list[Line]]:
    """By `host: ` prefixes, or the headings of `clush -b` and dshbak. Empty if the text does not name its hosts."""
    named: defaultdict[str, list[Line]] = defaultdict(list)
    heading, strays = None, []
    for index, line in enumerate(lines):
        around = (lines[index - 1], *lines[index + 1 : index + 2])
        if all(other.text.startswith("-----") for other in around) and (match := _GATHERED.fullmatch(line.text)):
            heading = match[1]
        elif heading:
            named[heading].append(line)
        elif (match := _PREFIX.fullmatch(line.text)) and not _FIELD.match(line.text):
            named[match[1]].append(Line(line.where, match[2]))
        elif _is_reading(line):
            strays.append(line)
    if not any(_is_reading(line) for own in named.values() for line in own):
        return {}
    if strays:
        raise DiscoveryError(f'{strays[0].where}: this reading has no "HOST: " before it, as others do. Add its host.')
    outputs: defaultdict[str, list[Line]] = defaultdict(list)
    budget = hostlist.Budget()
    for hosts, own in named.items():
        try:
            for host in () if hosts in _NOT_HOSTS else budget.expand(hosts):
                outputs[host] += own
        except hostlist.HostlistError as error:
            raise DiscoveryError(f"{own[0].where}: {error}") from None
    return outputs


def _is_reading(line: Line) -> bool:
    return bool(_FIELD.match(line.text) or _ROW.search(line.text))


def _domain(lines: Sequence[Line]) -> str | None:
    if starting := next((line for line in lines if _STARTING.search(line.text)), None):
        raise _UnreadableError(f"{starting.where}: a GPU has not joined the fabric yet")
    is_report = any(_FIELD.match(line.text) for line in lines)
    domains: dict[str | None, str] = {}
    for where, uuid, clique, status in _report_rows(lines) if is_report else _csv_rows(lines):
        name = _name(where, uuid, clique)
        # A GPU that failed to register still shows ids. One with no fabric at all shows no status either.
        if status not in (None, "success", "nvml_success") and (name or not _NONE.fullmatch(status or "")):
            raise _UnreadableError(f'{where}: a GPU\'s fabric status is "{status:.60}"; check Fabric Manager there')
        domains.setdefault(name, where)
    if not domains:
        said = next((f' ("{line.text[:100]}")' for line in lines if line.text), "")
        raise _UnreadableError(f"{lines[0].where}: there is no ClusterUUID and CliqueId here{said}")
    if len(domains) > 1:
        (one, _), (other, where), *_ = domains.items()
        raise _UnreadableError(f"{where}: the GPUs of one host disagree: {one or 'none'} and {other or 'none'}")
    return next(iter(domains))


def _report_rows(lines: Sequence[Line]) -> Iterator[_Reading]:
    """`nvidia-smi -q` has both fields once for each GPU."""
    fields = [(line.where, match[1], match[2].strip()) for line in lines if (match := _FIELD.match(line.text.lower()))]
    uuids = [(where, value) for where, key, value in fields if key.startswith("cluster")]
    cliques = [value for _, key, value in fields if key.startswith("clique")]
    if len(uuids) != len(cliques):
        raise _UnreadableError(f"{fields[-1][0]}: a GPU lacks its ClusterUUID or CliqueId; is the output cut short?")
    # Other sections have a Status too. The fabric's stands next to the ids.
    statuses = [
        (line.where, match[1].strip().lower())
        for index, line in enumerate(lines)
        if (match := _STATUS.match(line.text))
        and any(_FIELD.match(near.text) for near in lines[max(index - 1, 0) : index + 2])
    ]
    if statuses and len(statuses) != len(uuids):
        raise _UnreadableError(f"{fields[-1][0]}: a GPU lacks its fabric Status; is the output cut short?")
    for index, ((where, uuid), clique) in enumerate(zip(uuids, cliques, strict=True)):
        where, status = statuses[index] if statuses else (where, None)
        yield _Reading(where, uuid, clique, status)


def _csv_rows(lines: Sequence[Line]) -> Iterator[_Reading]:
    heading: list[str] = []
    for line in lines:
        cells = [cell.strip(' "') for cell in re.split("[,;\t]", line.text.lower().strip(",;"))]
        names = [re.sub("^fabric|[^a-z]", "", cell) for cell in cells]
        if {"clusteruuid", "cliqueid"} <= {*names}:
            heading = names
        elif not _ROW.search(line.text):
            continue
        elif len(cells) != (len(heading) or 2):
            raise _UnreadableError(
                f"{line.where}: the row does not fit its heading"
                if heading
                else f"{line.where}: a row with no heading must have two values, ClusterUUID and CliqueId"
            )
        elif heading:
            row = dict(zip(heading, cells, strict=True))
            yield _Reading(line.where, row["clusteruuid"], row["cliqueid"], row.get("status"))
        else:
            uuid, clique = cells[::-1] if cells[0].isdigit() else cells
            yield _Reading(line.where, uuid, clique)


def _name(where: str, uuid: str, clique: str) -> str | None:
    """As GPU Feature Discovery spells it, so that both sources give one rack one name."""
    if not (_UUID.fullmatch(uuid) or _NONE.fullmatch(uuid)):
        raise _UnreadableError(f'{where}: "{uuid[:60]}" is not a ClusterUUID')
    if not (re.fullmatch("[0-9]{1,10}", clique) or _NONE.fullmatch(clique)):
        raise _UnreadableError(f'{where}: "{clique[:60]}" is not a CliqueId')
    # Every host without multi-node NVLink has the all-zero UUID, and they share nothing.
    if _NONE.fullmatch(uuid) or _NONE.fullmatch(clique) or not uuid.strip("0-"):
        return None
    return f"{uuid}.{int(clique)}"
