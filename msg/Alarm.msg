# Raised when the gate cannot make the cell safe itself. Wire it to an outside cut-off.
bool raised
string reason
