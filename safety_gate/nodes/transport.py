"""Fast DDS's settings for nodes that must keep time: no shared memory, and quick discovery.

When a process joins, the health check of its shared-memory port can block every publisher of the
others for 333 ms. That is longer than the arbiter may be silent.

A process that joins often hears of a node only at its next announcement, by default up to 3 s
later. `safety-gate stop` is such a process, so the profiles announce twice a second.
"""

import os
from contextlib import suppress
from pathlib import Path

from safety_gate.verifier.shipped import CONFIG

_RANGE, _PROFILES = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_TRANSPORTS = "FASTDDS_BUILTIN_TRANSPORTS"
_OWN_SET_UP = (
    _PROFILES,
    _TRANSPORTS,
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
)


def loopback() -> dict[str, str]:
    """Environment variables for a node that must not reach the network."""
    profiles = CONFIG / "dds/loopback.xml"
    # ROS's own LOCALHOST always adds shared memory. The profile takes over only where it is known
    # to be read, since without it SYSTEM_DEFAULT is the whole subnet.
    if _reads_profiles() and profiles.is_file():
        # A profile in the working folder would otherwise replace ours.
        return {_RANGE: "SYSTEM_DEFAULT", _PROFILES: str(profiles), "SKIP_DEFAULT_XML_FILE": "1"}
    return {_RANGE: "LOCALHOST"}


def as_configured() -> dict[str, str]:
    """For a node that reaches as far as the user's environment says. A set-up of theirs stays."""
    reach = os.environ.get(_RANGE) or "SUBNET"
    own = any(map(os.environ.get, _OWN_SET_UP)) or any(Path().glob("DEFAULT_FAST*_PROFILES.xml"))
    if own or reach not in ("SUBNET", "LOCALHOST"):
        return {}
    if reach == "LOCALHOST":
        return loopback()
    # Sends to a host that has vanished pile up, and a full socket must not block a stop.
    return {_TRANSPORTS: "UDPv4?non_blocking=true", _PROFILES: str(CONFIG / "dds/network.xml")}


def _reads_profiles() -> bool:
    with suppress(ImportError):
        from rclpy.utilities import get_rmw_implementation_identifier

        return bool(
            get_rmw_implementation_identifier() == "rmw_fastrtps_cpp"
            and os.environ.get("ROS_DISTRO", "jazzy") == "jazzy"
            and not os.environ.get("FASTDDS_DEFAULT_PROFILES_FILE")
        )
    return False
