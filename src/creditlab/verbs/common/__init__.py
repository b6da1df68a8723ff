"""What several verbs share: which model is meant, later rows and their outcomes, and settings."""
