"""How good a model is, and how sure that is: out-of-fold scores, selection bias, comparisons, gates, monitoring."""
