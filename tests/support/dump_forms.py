"""A generated fabric in the other forms of ibnetdiscover and iblinkinfo. tests/real checks the real programs."""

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


def link_info(fabric, *, lines=False, lids=True):
    """As iblinkinfo prints it, or with `lines` as `iblinkinfo -l` does. Each switch's next port is down."""
    devices = [device for device in fabric.devices.values() if device.ports]
    lid = {device: number * lids for number, device in enumerate(devices, 1)}

    def guid(device, port):
        return f"0x{device.guid + (0 if device.kind == 'S' else port):016x} "

    text = []
    for device in devices:
        is_switch = device.kind == "S"
        heading = {"S": f"Switch: {guid(device, 0)}", "H": "CA: ", "R": "Router: "}[device.kind]
        text += [] if lines else [f"{heading}{device.description}:"]
        for port in range(1, max(device.ports) + 1 + is_switch):
            near = f'{guid(device, port)}"{device.description:>30}" ' if lines else " " * 6
            near += "" if lines or is_switch else guid(device, port)
            link = '(                Down/ Polling)==>             [  ] "" ( )'
            if port in device.ports:
                peer, there = device.ports[port]
                far = f'{guid(peer, there) if lines else ""}{lid[peer]:6} {there:4}[  ] "{peer.description}" ( )'
                link = f"( 4X        53.125 Gbps Active/  LinkUp)==>  {far}"
            text.append(f"{near}{lid[device]:6} {port:4}[  ] =={link}")
    return "\n".join(text) + "\n"
