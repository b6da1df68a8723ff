"""`creditlab sign-off`: the decision on a proposed challenger."""
