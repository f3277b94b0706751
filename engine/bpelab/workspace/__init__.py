"""What the workbench has open, and how that is opened, saved, resumed and exported."""
