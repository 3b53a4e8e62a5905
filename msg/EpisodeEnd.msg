# How one run of a learned policy ended.
string SUCCESS=success  # the step's effects were sensed
string FAILURE=failure
string UNKNOWN=unknown  # it was stopped or interrupted

string episode
string outcome
