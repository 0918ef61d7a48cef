"""A table that knows no format, and its forms: terminal text, Markdown, CSV and LaTeX."""
