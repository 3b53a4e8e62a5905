"""The critic in the running gate: real nodes, real physics and a scripted model server."""

from support.model_server import ModelServer, literal, plan, raw, says, term
from support.stack import running_stack

from safety_gate.arbiter.signing import Order

CUP = plan("(pick cup)", "(place cup tray)", goal=["(on-top cup tray)"])
KNIFE_FIRST = {
    "because": "The cup could knock the knife off.",
    "before": term("action", "(pick cup)"),
    "when": [],
    "require": literal("(not (on-top knife counter))"),
}
NONSENSE = {"because": "It may be haunted.", "never": [literal("(haunted cup)")]}


def test_a_models_warning_waits_for_the_operator_with_its_repair(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    parameters = {"critic": True, "model_retries": 0}
    with (
        ModelServer(CUP, says({"rules": [KNIFE_FIRST, NONSENSE]})) as server,
        running_stack(
            tmp_path, "mujoco", parameters, model="any", base_url=server.base_url
        ) as stack,
    ):
        stack.restore()
        job = stack.gate.run_task("put the cup on the tray")
        [request] = stack.until(lambda: stack.gate.latest.request, "a request")
        added = [line.step for line in request.plan if line.change == "added"]
        assert [(step.action, step.objects[0]) for step in added] == [("set-aside", "knife")]
        assert stack.gate.order(Order("reject", request.id), stack.key) == ""
        assert stack.end_of(job).outcome == "rejected"
        told = " ".join(note.text for note in job.notes if note.kind == "model")
        assert "knock the knife off" in told
        assert '"It may be haunted." is not enforced' in told

        server.script(CUP, raw("Gone.", 404))  # a critic that fails is no all-clear
        assert stack.end_of(stack.gate.run_task("put the cup on the tray")).outcome == "failed"
        assert stack.cell.goals == 0
