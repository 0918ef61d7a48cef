"""Check a protocol's thresholds against people's eyes, blind to methods and verdicts.

`clips` chooses what raters see, `ratings` reads what they saved, and `comparison` holds that
against the verdicts, at the limits that `candidates` proposes, by the measures of `agreement`.
"""
