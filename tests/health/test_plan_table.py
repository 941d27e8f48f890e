import csv
import io

import pytest

from gitopsgen.errors import InputError
from gitopsgen.health.cabling_plan.table import as_csv, parse_plan

OURS = "A-Node Name,A-Port,Z-Node Name,Z-Port\ngpu-1,mlx5_0,leaf-1,1\nleaf-1,33,spine-1,2\n"
CABLES = [("gpu-1", "mlx5_0", "leaf-1", "1"), ("leaf-1", "33", "spine-1", "2")]
FORMS = {
    "ours": ("A-Node Name,A-Port,Z-Node Name,Z-Port", "{0},{1},{2},{3}"),
    "links sheet": ("Protocol,z-node,z-port,a-node,a-port", "ib,{2},{3},{0},{1}"),
    "infiniband sheet": ("Rack,U,Name,HCA/Port,Rack,U,Name,Port", "R1,22,{0},{1},R9,30,{2},{3}"),
    "its example": ("Rack,U,Name,HCA/Port,Rack,Name,Name,Port", "R1,22,{0},{1},R9,30,{2},{3}"),
    "netbox import": (
        "side_a_device,side_a_type,side_a_name,side_b_device,side_b_type,side_b_name",
        "{0},dcim.interface,{1},{2},dcim.interface,{3}",
    ),
    "netbox export": ("Label,Termination A,Termination B,Status,Device A,Device B", "#12,{1},{3},Connected,{0},{2}"),
    "old netbox export": ("ID,Side A,Termination A,Side B,Termination B", "12,{0},{1},{2},{3}"),
}


def cables(text):
    return [(*one[:2], *other[:2]) for _, (one, other) in parse_plan(text, "plan.csv")]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "saved_as",
    [
        str,
        lambda text: "sep=;\n" + text.replace(",", ";"),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , "),
        lambda text: "Hall 2 cabling,,,\n\n" + text.replace("\n", "\n,,,\n\n# checked, twice\n"),
        lambda text: f"{text}\ufeff{text}",
        lambda text: '"' + text.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    ],
)
def test_every_form_gives_the_same_cables_however_it_is_saved(form, saved_as):
    headings, row = FORMS[form]
    assert set(cables(saved_as("\n".join([headings, *(row.format(*cable) for cable in CABLES), ""])))) == set(CABLES)


def test_a_cable_from_both_ends_counts_once_and_a_free_port_not_at_all():
    assert cables(OURS + "Spine-1,P2,leaf-1,33.0\nleaf-1,34,,\n") == CABLES


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (OURS + "gpu-2,mlx5_0,leaf-1,01\n", "plan.csv:4: leaf-1 port 01 already has another cable, on line 2"),
        (OURS + ",mlx5_1,leaf-2,1\n", "plan.csv:4: port mlx5_1 has no device's name"),
        (OURS + "gpu-2,mlx5_0,leaf\n", "plan.csv:4: this row is cut short"),
        (OURS + "gpu-2;mlx5_0;leaf-1;2\n", "plan.csv:4: this row is not separated"),
        (OURS + "#REF!,mlx5_0,leaf-1,2\n", 'plan.csv:4: "#REF!" is no name'),
        (OURS + "gpu-2\0,mlx5_0,leaf-1,2\n", "plan.csv:4: .* control character"),
        (OURS.replace("gpu-1", '"gpu-1'), "plan.csv:2: a quotation mark"),
        (OURS.partition("\n")[0], "no cable"),
        (OURS.partition("\n")[2], "plan.csv:1: no row has the headings"),
        ("ID,Termination A,Termination B\n1,ib0,1\n", "All Data"),
        ('Device A,Termination A,Device B,Termination B\nleaf-1,1,"a,b",ib0\n', "plan.csv:2: .* several terminations"),
    ],
)
def test_a_plan_that_cannot_be_trusted_is_refused_with_its_line(text, said):
    with pytest.raises(InputError, match=said):
        cables(text)


@pytest.mark.parametrize("name", ["=1+1", "+a", "-a", "@SUM(A1)", "a;=cmd|x", 'a;"=1', "'=a", "'a", "#a", 'a,"b"'])
def test_a_name_never_becomes_a_formula_and_comes_back_whole(name):
    text = as_csv([[name, "Host", name, name, "Switch", "1", "", ""]])
    assert cables(text) == [(name, name, name, "1")]
    for delimiter in ",;":
        cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
