"""The operator's window: an rqt plugin that also runs alone."""
