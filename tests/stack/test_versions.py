"""Rules, and versions as vendors write them."""

import pytest

from gitopsgen.errors import InputError
from gitopsgen.model.observation import Software
from gitopsgen.model.stack import Constraint
from gitopsgen.stack.versions import parse_rule, value_of


def rule(text, fact="kubernetes"):
    return parse_rule(Constraint(fact, text, "site.yaml:3"))


@pytest.mark.parametrize(
    ("text", "passes", "fails"),
    [
        (">= 1.32.4", "v1.32.4-eks-8ccc7ba", "v1.32.1-eks-8ccc7ba"),
        (">=v1.32.4", "v1.32.10+k3s1", "1.32"),
        (">= 1.9", "v1.30.5-gke.1014001", "v1.8.15"),
        ("> 1.32", "1.33.0", "1.32.9"),
        ("<= 1.32", "1.32.9", "1.33.0"),
        ("< 1.32", "1.31.9", "1.32.0"),
        ("!= 1.32.2", "1.32.3", "v1.32.2-8ccc7ba"),
        ("24.04", "24.04.1", "24.10"),
        (">= 6.8", "6.11.0-1021-aws", "5.10.223-211.872.amzn2.x86_64"),
        (">= 6.8.0-1021", "6.8.0-1024-aws", "6.8.0-1019-aws"),
    ],
)
def test_a_comparison_is_as_exact_as_its_rule(text, passes, fails):
    assert (rule(text).allows(passes), rule(text).allows(fails)) == (True, False)


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        *((text, True) for text in (">= 1.32", ">= 1.32.3", "1.32", "< 1.33", "!= 1.32.1", "<= 1.32")),
        *((text, False) for text in (">= 1.33", "> 1.32", "< 1.32.3", "1.32.1", ">= 1.33.1")),
        *((text, None) for text in (">= 1.32.4", "> 1.32.3", "1.32.3", "!= 1.32.9", "< 1.32.9")),
    ],
)
def test_a_stored_version_decides_only_what_every_later_patch_would(text, verdict):
    assert rule(text).allows_patches_of("v1.32.3") is verdict


@pytest.mark.parametrize(
    ("image", "name", "release"),
    [
        ("Ubuntu 24.04.1 LTS", "ubuntu", "24.04.1"),
        ("Container-Optimized OS from Google", "cos", None),
        ("Amazon Linux 2", "amazonlinux", "2"),
        ("Red Hat Enterprise Linux 9.4 (Plow)", "rhel", "9.4"),
        ("Debian GNU/Linux 12 (bookworm)", "debian", "12"),
        ("", None, None),
    ],
)
def test_an_image_gives_a_system_and_its_version(image, name, release):
    software = Software("", image, "", True)
    assert (value_of("os", software), value_of("osVersion", software)) == (name, release)


@pytest.mark.parametrize(
    ("fact", "text"),
    [
        *(("kubernetes", text) for text in ("=> 1.30", ">=", "1.x", ">= 1.30, < 1.33", "~1.30", "1." + "9" * 5000)),
        *(("os", text) for text in (">= ubuntu", "ubuntu or cos")),
    ],
    ids=lambda text: text[:20],
)
def test_a_malformed_rule_is_a_located_error(fact, text):
    with pytest.raises(InputError, match=r"^site\.yaml:3: .* is not a valid rule for"):
        rule(text, fact)
