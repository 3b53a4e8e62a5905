# Every node's parameters, at their defaults. Put your changes in a file of your own and pass it
# as params:=FILE. All are read-only once a node runs. Times are seconds on a steady clock.
/**:
  ros__parameters:
    # Longest gap between joint states.
    joint_states_timeout: 0.25
    # Longest silence of the arbiter.
    heartbeat_timeout: 0.25
    # Longest silence of the verifier, motion checker, watchdog or monitor.
    source_timeout: 0.5
    # Longest wait for a verdict, a motion check or the controller's answer.
    answer_timeout: 1.0
    # Longest search for a repair.
    repair_budget: 2.0
    # How long a request can be approved.
    approval_timeout: 120.0
    # Longest wait for a standstill, a step's sensed effects, or the disk.
    settle_timeout: 3.0
    # How long the arm may move after a cancel.
    braking_time: 1.5
    # Longest gap between the scored calls of a running policy.
    policy_timeout: 2.0
    # The share of each speed limit that holds while the monitor warns.
    warning_speed: 0.5
    # How far a joint that nobody commands may move, in rad or m.
    rest_tolerance: 0.05
    # How long the arm must stand to be still.
    standstill_time: 0.1
    # How far a joint may drift and still be standing, in rad or m.
    standstill_tolerance: 0.001
    # How long before an obligation's deadline the gate acts; at most half of it.
    make_safe_margin: 20.0

    # With no model, the planner contacts nothing. The key comes from OPENAI_API_KEY.
    model: ""
    base_url: ""
    # For one question, its retries included.
    model_timeout: 120.0
    # After a lost connection, a busy server or a malformed reply.
    model_retries: 2
    # How often a vetoed plan's findings go back to the model.
    replans: 2
    # Also ask the model what could go wrong, and escalate on its answers.
    critic: false

    # Room for the monitor's recorded episodes. 0 records none.
    record_megabytes: 1000.0
    # With false, a high score only slows a task that is not calibrated yet.
    stop_uncalibrated: true
