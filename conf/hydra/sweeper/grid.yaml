# The grid of a sweep, which pipeline/app/config/grid.py expands.
params: {}      # axes, in Hydra's override syntax; every combination is a point
cases: []       # further sets of axes, each crossed with params on its own
max_jobs: null  # the most jobs to pack points into; null is three for each worker, or 32 on Slurm
