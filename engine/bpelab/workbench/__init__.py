"""What the workbench does with a workspace: open it, keep it true to its files, export it."""
