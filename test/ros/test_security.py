"""The SROS2 policy against the graph of the running nodes."""

from contextlib import closing
from fnmatch import fnmatchcase
from xml.etree import ElementTree

import yaml
from support.detectors import write_tripwire
from support.stack import running_stack

from safety_gate.arbiter.cell import load_cell_file
from safety_gate.dashboard.board import Board
from safety_gate.dashboard.link import Link
from safety_gate.verifier.shipped import CONFIG

KITCHEN = CONFIG / "kitchen"
# An action is three services and two topics, as sros2 spells it out.
ACTION = {
    "call": {
        "request": ("send_goal", "cancel_goal", "get_result"),
        "subscribe": ("feedback", "status"),
    },
    "execute": {
        "reply": ("send_goal", "cancel_goal", "get_result"),
        "publish": ("feedback", "status"),
    },
}


def allowed():
    """For each enclave, its rights as (verb, pattern of names)."""
    rights = {}
    for enclave in ElementTree.parse(CONFIG / "sros2/policy.xml").iter("enclave"):
        node = enclave.get("path").removeprefix("/safety_gate/")
        granted = rights[node] = set()
        for group in enclave.find("profiles/profile"):
            ((verb, decision),) = group.attrib.items()
            assert decision == "ALLOW"
            for item in group:
                name = "/" + item.text.replace("~", node).lstrip("/")
                granted |= (
                    {(verb, name)}
                    if verb not in ACTION
                    else {
                        (part, f"{name}/_action/{suffix}")
                        for part, suffixes in ACTION[verb].items()
                        for suffix in suffixes
                    }
                )
    return rights


def used(observer, node):
    queries = {
        "publish": observer.get_publisher_names_and_types_by_node,
        "subscribe": observer.get_subscriber_names_and_types_by_node,
        "reply": observer.get_service_names_and_types_by_node,
        "request": observer.get_client_names_and_types_by_node,
    }
    return {(verb, name) for verb, query in queries.items() for name, _ in query(node, "/")}


def mismatch(rights, uses):
    pairs = [(r, u) for r in rights for u in uses if r[0] == u[0] and fnmatchcase(u[1], r[1])]
    return {"denied": uses - {u for _, u in pairs}, "unused": rights - {r for r, _ in pairs}}


def test_the_policy_covers_exactly_the_interfaces_that_the_nodes_use(tmp_path):
    cell = load_cell_file(KITCHEN / "cell.yaml").model_dump(mode="json")
    cell["actions"] |= load_cell_file(KITCHEN / "policy_cell.yaml").model_dump()["actions"]
    (tmp_path / "cell.yaml").write_text(yaml.safe_dump(cell))
    options = {"cell": tmp_path / "cell.yaml", "detector": write_tripwire(tmp_path / "model.npz")}
    options |= {"scene": KITCHEN / "scene.yaml", "policy": KITCHEN / "policy.yaml"}
    rights = allowed()
    with running_stack(tmp_path, **options) as stack, stack.entered():
        assert rights.keys() == {*stack.launcher.running, "operator"}
        observer = stack.restore().gate.node

        def wrong():
            nodes = {name: name for name in stack.launcher.running}
            # The dashboard uses all that the commands use.
            nodes["operator"] = next(filter(lambda n: "dashboard" in n, observer.get_node_names()))
            found = {key: mismatch(rights[key], used(observer, n)) for key, n in nodes.items()}
            return {key: sides for key, sides in found.items() if any(sides.values())}

        with closing(Link(Board(), None)):
            stack.until(lambda: len(observer.get_node_names()) == len(rights) + 1, "every node")
            stack.gate.wait(lambda: not wrong())
            assert wrong() == {}


def test_only_the_arbiter_and_the_watchdog_reach_the_controller():
    robot = load_cell_file(KITCHEN / "cell.yaml").load_robot()
    ways = {("publish", f"/{robot.command_topic}")} | {
        ("request", f"/{action}/_action/{service}")
        for action in robot.actions
        for service in ("send_goal", "cancel_goal")
    }
    reach = {
        node: {name.rpartition("/")[2] for _, name in ways - mismatch(rights, ways)["denied"]}
        for node, rights in allowed().items()
    }
    assert {node: open_ways for node, open_ways in reach.items() if open_ways} == {
        "arbiter": {"send_goal", "cancel_goal"},
        "watchdog": {"cancel_goal"},
    }
