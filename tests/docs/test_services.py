import re

from satchel import Capability, services
from support.environments import ROOT


def test_the_capability_table_says_what_each_service_declares():
    page = (ROOT / "docs" / "services.md").read_text(encoding="utf-8")
    table = {name: cells.split(" | ") for name, cells in re.findall(r"\(`(\w+)`\) \| (.*) \|$", page, re.MULTILINE)}

    assert table == {
        capability: ["yes" if capability in services.protocol(name).capabilities else "no" for name in services.NAMES]
        for capability in set(Capability) - {Capability.PROFILE, Capability.BATCH}
    }
