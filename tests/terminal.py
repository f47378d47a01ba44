"""Runs a program on a pseudo-terminal.

usage: terminal.py PROGRAM [KEYS AWAITED]...
It types each KEYS, with backslash escapes, and waits for AWAITED. It ends with Ctrl-D.
"""

import os
import pty
import select
import sys
import time


def wait_for(terminal, text):
    seen = b""
    while text not in seen:
        if not select.select([terminal], [], [], 30)[0]:
            sys.exit(f"no {text!r} in {seen!r}")
        seen += os.read(terminal, 4096)
    return seen[seen.index(text) + len(text) :]


def wait_for_prompt(terminal, rest):
    if b"> " not in rest:
        wait_for(terminal, b"> ")


def main(program, *steps):
    child, terminal = pty.fork()
    if child == 0:
        os.execv(program, [program])
    wait_for_prompt(terminal, b"")
    for keys, awaited in zip(steps[::2], steps[1::2]):
        os.write(terminal, keys.encode().decode("unicode_escape").encode("latin-1"))
        rest = wait_for(terminal, awaited.encode())
        if keys.endswith(("\\r", "\\x03")) and awaited != "running":
            wait_for_prompt(terminal, rest or awaited.encode())
        else:
            time.sleep(0.2)
    os.write(terminal, b"\x04")
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


if __name__ == "__main__":
    main(*sys.argv[1:])
