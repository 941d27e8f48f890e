"""`python doomed.py N VICTIMS ARGUMENTS` runs gitopsgen, and sends it SIGKILL at its Nth step on the disk or in Git.

N can also be a step's name. With 0 it runs to the end and lists the steps.
VICTIMS is for a Git that holds its locks just then: `alone` lets it finish, and `together` kills it too.
"""

import os
import signal
import sys

from gitopsgen.cli import main

WRITES = {"os.mkdir", "os.rename", "os.remove", "os.rmdir", "os.utime", "os.chmod"}
point, victims, *arguments = sys.argv[1:]
root, steps = arguments[-1], []


def step(name):
    steps.append(name)
    return point in (name, str(len(steps)))


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def before_git(command, environment):
    if step(f"before git {command[2]}"):
        die()
    if command[2] in ("update-ref", "reset") and step(f"inside git {command[2]}"):
        environment.update(RUN=str(os.getpid()), VICTIMS=victims)


def audit(event, details):
    if event == "subprocess.Popen" and len(details[1]) > 2:
        before_git(details[1], details[3])
    elif event in WRITES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)):
        path = str(details[0])
        # A tree is removed by relative names.
        is_ours = path.startswith(root) or path.endswith((".old", ".gitignore"))
        if is_ours and step(f"{event} {path.removeprefix(root)}"):
            die()


sys.addaudithook(audit)
try:
    main(arguments)
finally:
    sys.stderr.write("".join(f"step: {name}\n" for name in steps))
