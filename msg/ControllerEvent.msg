# A command that arrived at the simulated controller: the witness for what the gate let through.
string ARM=arm
string GRIPPER=gripper
string GOAL=goal
string CANCEL=cancel
string TOPIC=topic

string controller
string kind
uint32 goals    # received so far by arm and gripper together, accepted or not
float64 steady  # the host's monotonic clock on arrival, s
