"""Runs a command as Docker would: it can make no namespace, and root has only some capabilities.

container.py [--no-landlock] [--user NUMBER] COMMAND...
"""

import argparse
import ctypes
import errno
import os
import struct

# These are the numbers of x86-64's system calls.
CLONE, MOUNT, UNSHARE, CLONE3, LANDLOCK_CREATE_RULESET = 56, 165, 272, 435, 444
NAMESPACE_FLAGS = 0x7E020000
LOAD, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06
CALL_NUMBER, FIRST_ARGUMENT = 0, 16
FAIL, ALLOW = 0x00050000, 0x7FFF0000
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2
CAPABILITIES = """chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service net_raw
    sys_chroot mknod audit_write setfcap"""


def step(code, value, skipped_if_false=0):
    return struct.pack("HBBI", code, 0, skipped_if_false, value)


def refuse(calls):
    """Makes each call fail with its error, and `clone` too if it asks for a namespace."""
    steps = [step(LOAD, CALL_NUMBER)]
    for call, error in calls.items():
        steps += [step(IF_EQUAL, call, 1), step(RETURN, FAIL | error)]
    steps += [step(IF_EQUAL, CLONE, 3), step(LOAD, FIRST_ARGUMENT)]
    steps += [step(IF_ANY_BIT, NAMESPACE_FLAGS, 1), step(RETURN, FAIL | errno.EPERM)]
    steps += [step(RETURN, ALLOW)]

    code = ctypes.create_string_buffer(b"".join(steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    assert ctypes.CDLL(None).prctl(PR_SET_SECCOMP, ctypes.c_long(SECCOMP_MODE_FILTER), program) == 0


def has_landlock():
    only_the_version = ctypes.c_long(1)
    return ctypes.CDLL(None).syscall(LANDLOCK_CREATE_RULESET, None, None, only_the_version) >= 2


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--no-landlock", action="store_true")
    parser.add_argument("--user")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    given = parser.parse_args()

    calls = {MOUNT: errno.EPERM, UNSHARE: errno.EPERM, CLONE3: errno.ENOSYS}
    if given.no_landlock:
        calls[LANDLOCK_CREATE_RULESET] = errno.ENOSYS
    refuse(calls)

    options = ["--bounding-set=-all" + "".join(f",+{name}" for name in CAPABILITIES.split())]
    if given.user:
        options += [f"--reuid={given.user}", f"--regid={given.user}", "--clear-groups"]
    os.execv("/usr/bin/setpriv", ["setpriv", *options, *given.command])


if __name__ == "__main__":
    main()
