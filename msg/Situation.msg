# Where a plan starts: the cell's problem file with these facts laid over it.
Fact[] facts
Obligation[] obligations
