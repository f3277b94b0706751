"""Learning merges from word counts, in one run or step by step."""
