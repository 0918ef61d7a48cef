metrics:
  schema_version: 2
  protocol: gentle_v1
  settings:
    peak: {hard_n: 20}
  report: [peak]
  primary: gentle
  verdicts:
    gentle:
      - {name: rough, clause: PK2, signal: peak.force_n, reduce: largest, at_most: 40}
  clauses:
    PK1: The peak is the largest force of any part on any link.
    PK2: A gentle rollout stays at or below the limit.
