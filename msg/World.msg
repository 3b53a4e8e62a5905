# The sensed facts, published when one changes value or goes stale.
Fact[] facts
