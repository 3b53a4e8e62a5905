# One entry in a task's story. Its text may quote a user or a model.
uint32 number  # counted from 1
string kind    # plan, findings, repair, request, approved, step, halt or model; on arbiter/notes
               # also end, stop and order
string text
PlanLine[] plan
Finding[] findings
