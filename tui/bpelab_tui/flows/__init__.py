"""Actions that take several steps, each a dialog and work on a thread."""
