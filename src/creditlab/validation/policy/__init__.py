"""The calculations of a lending policy. Default is the positive class, and a PD under the cut-off is approved."""
