"""What a model has learnt from each column."""

from pyport.explain.explainer import Explainer
from pyport.explain.shap import shap_values

__all__ = ["Explainer", "shap_values"]
