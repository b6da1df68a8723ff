"""Sentences, tables and charts about models that several verbs show, or that a run stores."""
