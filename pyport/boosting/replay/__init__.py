"""R xgboost 1.7, replayed on the stock 3.2 library.

Version 1.7 drew its rows and columns from R's own generator. The replay makes those draws in
Python, computes 1.7's gradients, and has the library grow each tree from exactly that sample.
"""

from pyport.boosting.replay.learner import ReplayLearner, stand_in
from pyport.boosting.replay.settings import check_supported

__all__ = ["ReplayLearner", "check_supported", "stand_in"]
