# One call of a learned policy.
string episode  # a new value starts a new episode
string task  # episodes of one task share its thresholds
uint32 step  # counted from 1, without gaps
float32[] features
float32[] signals
string[] signal_names  # one for each signal, in any order
