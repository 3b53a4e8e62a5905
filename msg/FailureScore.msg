# The monitor's answer to one PolicyFeatures message.
string episode
string task
uint32 step
float64 score  # NaN where the step could not be scored
float64 threshold
float64 warning_threshold
bool warning  # the arm should slow down
string alarm  # empty, or why the arm must stop
bool calibrated  # whether the thresholds come from this task's own successes
uint32 successes
uint32 successes_needed  # in all, to be calibrated
