"""What the workbench has open, as immutable values. Nothing here reads or writes a file."""
