# One call of a learned policy.
string episode  # a new value starts a new episode
float32[] features
float32[] signals
