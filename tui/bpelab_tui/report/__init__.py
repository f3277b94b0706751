"""The report of an exported folder: Markdown, with its tables as CSV and LaTeX, and SVG curves."""
