# What an operator is asked to approve.
string id      # a digest of the next three fields
uint64 serial
PlanLine[] plan
Finding[] findings
float64 seconds_left
