import pytest

from gitopsgen.discovery.cables.descriptions import director_name, split_adapter, switch_name


@pytest.mark.parametrize(
    "description",
    [
        "MT4129 ConnectX7   Mellanox Technologies",
        "MT25204 InfiniHostEx Mellanox Technologies",
        "ConnectX-7",
        "NVIDIA BlueField-3",
        "QLogic Infiniband HCA",
        "Intel Infiniband HCA",
        "Cornelis Omni-Path HFI",
        "HP Lion Cub 128MB",
        "Topspin DDR-HCAe",
        "Voltaire HCA 400",
        " HCA-1",
        "ibp12s0",
        "",
        "localhost.localdomain mlx5_0",
        "ubuntu mlx5_0",
    ],
)
def test_a_factory_or_installer_description_names_no_host(description):
    assert split_adapter(description)[0] is None


@pytest.mark.parametrize("host", ["gpu-1.example.com", "mt01", "mt4001", "bluefield-01", "intel", "qlogic-test"])
@pytest.mark.parametrize("adapter", ["HCA-1", "mlx5_0", "ibp12s0", "hfi1_0"])
def test_a_host_may_be_named_like_a_product(host, adapter):
    assert split_adapter(f"{host} {adapter} ") == (host, adapter)


@pytest.mark.parametrize(
    ("description", "name", "director"),
    [
        ("MF0;leaf-1:MQM9700/U1", "leaf-1", None),
        ("MF0;big:CS7500/L03/U2", "big-L03-U2", "big"),
        ("Quantum Mellanox Technologies", "", None),
        ("Voltaire 4036 - 36 QDR ports switch", "", None),
        ("infiniscale-rack4", "infiniscale-rack4", None),
    ],
)
def test_a_switch_is_named_by_what_its_owner_set(description, name, director):
    assert (switch_name(description), director_name(description)) == (name, director)
