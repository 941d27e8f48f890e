"""Source `nvidiaSmi`."""

import pytest

A, B = "7b5c1f0e-aaaa-4c4c-9d9d-0123456789ab", "7b5c1f0e-bbbb-4c4c-9d9d-0123456789ab"
ZERO = "00000000-0000-0000-0000-000000000000"
REPORT = """
==============NVSMI LOG==============

Timestamp                                 : Mon Mar  2 10:00:00 2026
GPU 00000008:01:00.0
    GPU UUID                              : GPU-11111111-2222-3333-4444-555555555555
    Performance State                     : P0
    Fabric
        State                             : Completed
        Status                            : Success
        CliqueId                          : {1}
        ClusterUUID                       : {0}
        Health
            Bandwidth                     : N/A
"""
FORMS = {
    "bare": "{0}, {1}\n{0}, {1}\n",
    "heading": "fabric.clusterUuid, fabric.cliqueId\n{0}, {1}\n",
    "more columns": "index, fabric.clique_id, serial, fabric.cluster_uuid\n0, {1}, [N/A], {0}\n1, {1}, [N/A], {0}\n",
    "status": "fabric.clusterUuid, fabric.cliqueId, fabric.state, fabric.status\n{0}, {1}, Completed, Success\n",
    "swapped": "{1}, {0}",
    "spreadsheet": '"{0}";"{1}";\r\n;;\r\n',
    "pasted": "$ nvidia-smi --query-gpu=fabric.clusterUuid,fabric.cliqueId --format=csv,noheader\n{0}, {1}\n$\n",
    "report": REPORT * 2,
}


def declare(fleet, **options):
    fleet.declare(discovery=[{"source": "nvidiaSmi", **(options or {"file": "smi.txt"})}], outputs={"nfd": {}})


def domains(fleet):
    return {node: place.domain for node, place in fleet.topology().places.items()}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("layout", ["files", "prefixed", "gathered"])
def test_every_form_gives_uuid_dot_clique(fleet, form, layout):
    texts = {"n1": FORMS[form].format(A, 7), "n2": FORMS[form].format(A.upper(), 8), "n3": FORMS[form].format(ZERO, 0)}
    if layout == "files":
        for host, text in texts.items():
            fleet.put(f"smi/{host}.txt", text)
    elif layout == "prefixed":
        rows = zip(*([f"{host}: {line}\n" for line in text.splitlines()] for host, text in texts.items()), strict=True)
        fleet.put("smi/all.txt", "".join(line for row in rows for line in row))
    else:
        fleet.put("smi/all.txt", "".join(f"-------\n{host} (1)\n-------\n{text}\n" for host, text in texts.items()))
    declare(fleet, file="smi/*.txt")
    report = fleet.report("reconcile")
    assert domains(fleet) == {"n1": f"{A}.7", "n2": f"{A}.8"}
    assert (report["nodes"]["unplaced"], report["findings"]) == (["n3"], [])


@pytest.mark.parametrize("row", ["N/A, N/A", "[N/A], [N/A]", f"{A}, [N/A]", f"{ZERO}, 32766", "[Not Supported], 0"])
def test_na_and_the_zero_uuid_are_no_domain(fleet, row):
    fleet.put("smi.txt", f"n[1-2]: {A}, 0\nn3: {row}\n")
    declare(fleet, command=["cat", "smi.txt"])
    assert fleet.report("reconcile")["findings"] == []
    assert domains(fleet) == {"n1": f"{A}.0", "n2": f"{A}.0"}


@pytest.mark.parametrize(
    ("output", "said"),
    [
        (f"{B}, 1\nn3: {B}, 2", "smi.txt:3: the GPUs of one host disagree"),
        (f"{B}, 1\nn3: N/A, N/A", "disagree"),
        (B[:20], "must have two values"),
        (f"0, {B}, 1", "must have two values"),
        (f"{B[:20]}, 1", "is not a ClusterUUID"),
        (f"{B}, 1.0", "is not a CliqueId"),
        ("CliqueId : 1", "cut short"),
        (f"State : In Progress\nn3: CliqueId : 0\nn3: ClusterUUID : {B}", "not joined"),
        (f"Status : Insufficient Resources\nn3: CliqueId : 0\nn3: ClusterUUID : {B}", '"insufficient resources"'),
        (f"CliqueId : 0\nn3: ClusterUUID : {B}\nn3: Status : N/A", 'smi.txt:4: a GPU\'s fabric status is "n/a"'),
        (f"fabric.clusterUuid, fabric.cliqueId, fabric.status\nn3: {B}, 0, Timeout", 'status is "timeout"'),
        ("No devices were found\nclush: n3: exited with exit code 6", "No devices were found"),
    ],
)
def test_a_host_with_a_doubtful_answer_is_reported_and_keeps_its_domain(fleet, output, said):
    fleet.put("smi.txt", f"n[1-3]: {A}, 1\n")
    declare(fleet)
    fleet.run("reconcile")
    fleet.put("smi.txt", f"n[1-2]: {A}, 1\nn3: {output}\n")
    report = fleet.report("reconcile")
    (finding,) = report["findings"]
    assert said in finding["message"]
    assert (report["nodes"]["held"], fleet.commits()) == (["n3"], 1)


@pytest.mark.parametrize(
    ("text", "options", "said"),
    [
        ("", {}, "smi.txt:1: there is no ClusterUUID"),
        (f"n1: {ZERO}, 0\n", {}, "N/A or all zeros"),
        (f"n1: {A}, 1\n{B}, 1\n", {}, 'smi.txt:2: this reading has no "HOST: "'),
        (f"n[1-: {A}, 1\n", {}, "smi.txt:1: "),
        (f"{A}, 1\n", {"command": ["cat", "smi.txt"]}, "through clush or pdsh"),
        (f"{A}, 1\n", {"file": ["smi.txt", "old/smi.txt"]}, "Name each file after its host"),
        ("", {"file": "*.csv"}, 'no file matches "*.csv"'),
        ("", {"timeoutSeconds": 5}, 'give "file"'),
    ],
)
def test_input_that_places_no_host_is_refused_with_its_cause(fleet, text, options, said):
    fleet.put("smi.txt", text)
    fleet.put("old/smi.txt", text)
    declare(fleet, **options)
    assert said in fleet.run("reconcile", status=1).stderr
    assert fleet.commits() == 0


def test_domains_join_the_fabric_of_another_source(fleet):
    fleet.put("topology.conf", "SwitchName=leaf Nodes=n[1-2]\n")
    fleet.put("smi.txt", f"N1.example.com: {A}, 1\nn2: {B}, 1\n")
    fleet.declare(discovery=[{"source": "slurm", "file": "topology.conf"}, {"source": "nvidiaSmi", "file": "smi.txt"}])
    fleet.run("reconcile")
    assert (fleet.paths(), domains(fleet)) == ({"n1": ("leaf",), "n2": ("leaf",)}, {"n1": f"{A}.1", "n2": f"{B}.1"})


def test_a_gpu_with_no_fabric_has_no_status_and_another_sections_status_does_not_count(fleet):
    fleet.put("smi/n1.txt", "Licence\n    Status : Unlicensed\n" + REPORT.format(A, 1))
    fleet.put("smi/n2.txt", REPORT.format("N/A", "N/A").replace("Success", "N/A"))
    declare(fleet, file="smi/*.txt")
    assert fleet.report("reconcile")["findings"] == []
    assert domains(fleet) == {"n1": f"{A}.1"}
