string decision  # allow, escalate or veto
bool feasible
Finding[] findings
