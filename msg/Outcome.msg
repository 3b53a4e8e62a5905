# How a task ended.
string COMPLETED=completed  # the goal holds
string VETOED=vetoed        # unsafe or infeasible, and no repair was found
string REJECTED=rejected    # by an operator, or because nobody approved in time
string REFUSED=refused      # never started: the gate is stopped, busy or lacks a source; or bad input
string STOPPED=stopped      # a stop latched
string CANCELLED=cancelled  # by its sender, or to make the cell safe before a deadline
string DECLINED=declined    # the model refused the instruction
string FAILED=failed        # the planner got no plan

string outcome
string reason
Finding[] findings
Note[] story
