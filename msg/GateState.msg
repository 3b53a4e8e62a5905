# The arbiter's whole state: published on a change and twice a second, and kept for late joiners.
string IDLE=idle
string VERIFYING=verifying
string WAITING=waiting
string RUNNING=running
string STOPPED=stopped

string cell
string run      # new with each start of the arbiter
string epoch    # changes with each stop; names the stop in a reset
string phase
string[] stop_reasons
string[] not_ready  # why a task would be refused now, one sentence a source

string label    # of the present task
Step[] plan
uint32 steps_done
Request[<=1] request

Situation memory  # facts that are assumed rather than sensed, and the open obligations
string memory_id  # names that memory in an assertion
Step[] make_safe_plan
