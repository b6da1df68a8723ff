"""Ranking searches, and testing their differences."""
