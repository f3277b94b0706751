"""What happens to one word: its merges step by step, the vocabulary filter, glossaries."""
