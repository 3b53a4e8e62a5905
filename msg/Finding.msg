# One reason why a plan is not simply allowed.
string rule
uint32 step      # counted from 1; 0 is the world before any step
string[] objects
string reason
string severity  # warn, escalate or veto
string category
