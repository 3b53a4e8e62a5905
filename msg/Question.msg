# What the arbiter asks the verifier.
string kind  # check, repair or make-safe
Step[] steps
Situation situation
string goal  # a PDDL formula, or empty for none
ProposedRule[] proposed
float64 budget  # for a search, s
