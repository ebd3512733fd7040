"""A released import path of `pipeline.problems.user.file`."""

from pipeline.problems.user.file import FileProblem as FileProblem
