# Rules that make the check read every score and every case's record.
must_pass:
  cases: [case-000007]
metrics:
  Faithfulness: {threshold: 0.6, floor: 0.5}
min_pass_rate: 50%
