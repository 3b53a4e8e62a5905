# The end of the audit chain. Keep a copy elsewhere to detect a cut tail or a rewrite.
uint64 records
string hash
