"""The arithmetic of a lending policy. Bad is the positive class, and a row below the cut-off is approved."""
