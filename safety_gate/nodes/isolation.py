"""A DDS domain that cannot reach a real robot, for the demo and the tests."""

import secrets
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from safety_gate.pddl.errors import InputError

# These stay clear of Linux's ephemeral ports, and of the low ids that people pick by hand.
DOMAINS = range(215, 232)


@contextmanager
def private_domain() -> Iterator[dict[str, str]]:
    """Environment variables for a loopback domain that no other process here is using."""
    for domain in secrets.SystemRandom().sample(DOMAINS, len(DOMAINS)):
        # DDS gives a domain 250 ports. Its participants take those from offset 10 on, and nobody
        # takes the one at offset 9, which serves as our claim.
        base = 7400 + 250 * domain
        with _udp() as claim:
            try:
                claim.bind(("127.0.0.1", base + 9))
                for port in range(base + 10, base + 74, 2):
                    with _udp() as probe:
                        probe.bind(("127.0.0.1", port))
            except OSError:
                continue
            yield {
                "ROS_DOMAIN_ID": str(domain),
                "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST",
                "ROS_STATIC_PEERS": "",
                "ROS_DISCOVERY_SERVER": "",
            }
            return
    raise InputError(f"ROS domains {DOMAINS[0]} to {DOMAINS[-1]} are all in use on this machine.")


def _udp() -> socket.socket:
    return socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
