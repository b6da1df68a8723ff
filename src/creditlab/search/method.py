"""The version of the method: of everything in the code that fixes a search's numbers.

It is part of a search's fingerprint, so that results of different methods never mix. Add a version whenever a change
gives other numbers for the same configuration, data and seed.
"""

# What each version changed, in words for the user whose search has to start again.
METHOD_CHANGES = {
    1: "the first release",
    2: "fixes for extreme values, small probabilities, few positives, base rates and missing values in rules",
}
METHOD_VERSION = max(METHOD_CHANGES)
