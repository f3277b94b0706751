"""What the app keeps between runs: saved workspaces, preferences and cached word counts."""
