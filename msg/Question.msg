# What the arbiter asks the verifier.
string kind  # check, repair or make-safe
Step[] steps
Situation situation
string goal  # a PDDL formula, or empty for none
ProposedRule[] proposed
