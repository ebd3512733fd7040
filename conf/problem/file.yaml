# Your own data set or Hessian. The keys are the options of `python -m pipeline forecast`.
_target_: pipeline.problems.user.file.FileProblem
path: null          # required
kind: data          # data, hessian or eigenvalues
target: null        # a column's name or number, or a file; the last column if none is obvious
gradient: null      # a file with the gradient at the start, for a Hessian or eigenvalues
scale: standard     # or none
features: linear    # linear, relu or rbf
width: null         # of the random features; 1000 if not given
bandwidth: null     # of rbf; the spread of the rows if not given
missing: drop       # drop the rows with empty cells, or fill the cells
drop: null          # columns to leave out, joined by +
categorical: null   # likewise, to one-hot encode although they hold numbers
delimiter: null     # these four are detected unless they are given
decimal: null
header: null
encoding: null
sheet: null         # of a workbook
holdout: 0.0        # this share of the rows is kept from training, and gives the test risk
