"""A generated dump in ibnetdiscover's other forms. tests/real checks the same forms against the real program."""

import re


def full(dump):
    return re.sub(r"4xHDR$", "4xHDR s=4 w=2 v=4", dump, flags=re.MULTILINE)


def grouped(dump):
    """-g: chassis headings, with no blank line before a record, and external port numbers."""
    heading = "\nChassis 1 (guid 0x77)\n\n# Spine Nodes\n# Line Nodes\n# Chassis Switches\nvendid"
    dump = dump.replace("\nvendid", heading, 1).replace("\ncaguid", "\t\t# Chassis 1 (row 4) slot 2\ncaguid")
    dump = re.sub(r'^(\[\d+\])\t|("S-\w+"\[\d+\])', lambda port: f"{port[1] or port[2]}[ext 7]\t", dump, flags=re.M)
    return dump + "\n# Chassis CAs\nNon-Chassis Nodes\n"


def port_list(fabric, devices=None):
    def end(device, port):
        kind = {"S": "SW", "H": "CA", "R": "RT"}[device.kind]
        return f"{kind} {7:5} {port:2} 0x{device.guid + (0 if device.kind == 'S' else port):016x}"

    lines = []
    for device in devices or fabric.devices.values():
        if device.kind == "S":
            lines.append(f"{end(device, 64)} 4x SDR{'':36}'{device.description}'")
        for port, (peer, there) in sorted(device.ports.items(), reverse=True):
            names = f"( '{device.description}' - '{peer.description}' )"
            lines.append(f"{end(device, port)} 4x HDR - {end(peer, there)} {names}")
    return "\n".join(lines) + "\n"
