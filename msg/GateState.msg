# The arbiter's whole state: published on a change and twice a second, and kept for late joiners.
string IDLE=idle
string VERIFYING=verifying
string WAITING=waiting
string RUNNING=running
string STOPPED=stopped
string MANUAL=manual

string cell
string run      # new with each start of the arbiter
string epoch    # changes with each stop and each change of mode; a reset names it
string phase
bool manual     # also while stopped
string[] stop_reasons
string[] not_ready  # one sentence for each source that is dead or stale

string label    # of the present task
PlanLine[] plan
Finding[] findings  # of the latest verdict; their steps count from the plan's start
uint32 steps_done
Request[<=1] request

Situation memory  # facts that are assumed rather than sensed, and the open obligations
string memory_id  # names that memory in an assertion
Step[] make_safe_plan
