# The sensed facts, published when one changes value or goes stale.
string id  # the verifier repeats it in its heartbeats
Fact[] facts
