# A rule from a model, for one task. It can only escalate. Fields are as in a rule file.
string never
string before
string after
string when
string require
string eventually
string because
