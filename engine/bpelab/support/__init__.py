"""Small helpers that know nothing of BPE."""
