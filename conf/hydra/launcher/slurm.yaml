# @package _global_
# Needs the slurm extra. Any key of submitit_slurm can be set, as in hydra.launcher.partition=cpu.
defaults:
  - submitit_slurm@hydra.launcher

hydra:
  launcher:
    name: pipeline
    timeout_min: 120
    cpus_per_task: 1
    mem_gb: 2
