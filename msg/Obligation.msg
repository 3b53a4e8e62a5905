# Something that a rule requires to come true, and that has not yet.
string rule
string[] objects
string reason
int32[<=1] steps_left      # empty: no limit
float64[<=1] seconds_left  # empty: no limit
